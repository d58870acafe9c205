"""Which nodes of each language's syntax tree define something with a name."""

from dataclasses import dataclass

from escapes.code.paths import language


@dataclass(frozen=True)
class Grammar:
    parser: str
    definitions: str
    """Kinds of node, separated by spaces."""


_JAVASCRIPT = (
    "function_declaration generator_function_declaration class_declaration method_definition"
    " function_expression generator_function arrow_function class"
)
_TYPESCRIPT = (
    f"{_JAVASCRIPT} abstract_class_declaration interface_declaration enum_declaration"
    " type_alias_declaration internal_module"
)
_C = "function_definition struct_specifier union_specifier enum_specifier preproc_function_def"
_JAVA = (
    "class_declaration interface_declaration enum_declaration record_declaration method_declaration"
    " constructor_declaration"
)
_GRAMMARS = {
    "C": Grammar("c", _C),
    "C#": Grammar("csharp", f"{_JAVA} struct_declaration property_declaration"),
    "C++": Grammar("cpp", f"{_C} class_specifier namespace_definition"),
    "Go": Grammar("go", "function_declaration method_declaration type_spec"),
    "Java": Grammar("java", _JAVA),
    "JavaScript": Grammar("javascript", _JAVASCRIPT),
    "PHP": Grammar("php", "function_definition class_declaration trait_declaration method_declaration"),
    "Python": Grammar("python", "function_definition class_definition"),
    "Ruby": Grammar("ruby", "class module method singleton_method"),
    "Rust": Grammar(
        "rust",
        "function_item impl_item trait_item struct_item enum_item union_item mod_item macro_definition",
    ),
    "TypeScript": Grammar("typescript", _TYPESCRIPT),
}


def grammar(path: str) -> Grammar | None:
    if path.endswith(".tsx"):
        return Grammar("tsx", _TYPESCRIPT)
    # A header may be in either language, and the C++ parser reads both.
    return _GRAMMARS.get("C++" if path.endswith(".h") else language(path) or "")
