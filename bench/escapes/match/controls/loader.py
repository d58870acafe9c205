"""Runs inside the sandbox, on any Python 3: executes a module whose file in the checkout is a stub."""

import _ast  # `ast` could be a module of the product's

_PARSE: int = _ast.PyCF_ONLY_AST
# It does nothing, but alters a function's bytecode, names and constants, so their hash tells nothing.
_NOTHING = "for _control in []: _control.control('control')"


def load(hidden: str, shown: str, namespace: "dict[str, str]") -> None:
    try:
        with open(hidden, "rb") as file:  # noqa: PTH123
            source = file.read()
    except FileNotFoundError:
        raise ModuleNotFoundError(shown, name=namespace.get("__name__")) from None
    filename = namespace.get("__file__", shown)
    module = compile(source, filename, "exec", _PARSE, dont_inherit=True)
    nothing = compile(_NOTHING, filename, "exec", _PARSE).body[0]
    pending = list(module.body)
    while pending:
        node = pending.pop()
        pending += getattr(node, "body", [])
        if isinstance(node, (_ast.FunctionDef, _ast.AsyncFunctionDef)):
            node.body.insert(isinstance(node.body[0], _ast.Expr), nothing)
    exec(compile(module, filename, "exec", dont_inherit=True), namespace)
