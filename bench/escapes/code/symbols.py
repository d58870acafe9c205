"""The functions, methods and types that a file defines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ast_grep_py import SgNode, SgRoot

from escapes.code.grammars import grammar

_QUALIFIER = re.compile(r"\.|::")
# An anonymous function goes by the name that it is bound to, found in this field of its parent.
_BINDINGS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
    "type_definition": "declarator",
}
_PREFACES = {"decorated_definition", "template_declaration"}


@dataclass(frozen=True)
class Symbol:
    name: str
    """Qualified by the definitions around it, with dots in every language: `Cart.total`."""
    first_line: int
    last_line: int


def symbols(path: str, content: bytes) -> list[Symbol]:
    """In the order of the file, so an outer one comes before those inside it. Empty without a parser."""
    rules = grammar(path)
    if not rules:
        return []
    root = SgRoot(content.decode(errors="replace"), rules.parser).root()
    found = []
    around: list[tuple[int, str]] = []
    for node in root.find_all(any=[{"kind": kind} for kind in rules.definitions.split()]):
        if not (name := _name(node)):
            continue
        parent = node.parent()
        span = (parent if parent and parent.kind() in _PREFACES else node).range()
        while around and around[-1][0] <= span.start.index:
            around.pop()
        name = f"{around[-1][1]}.{name}" if around else name
        around.append((span.end.index, name))
        # A macro's node takes in the newline that ends it.
        found.append(Symbol(name, span.start.line + 1, span.end.line + bool(span.end.column)))
    return found


def symbol_at(symbols: Iterable[Symbol], line: int) -> Symbol | None:
    """The innermost symbol that holds the line."""
    holding = [symbol for symbol in symbols if symbol.first_line <= line <= symbol.last_line]
    return holding[-1] if holding else None


def unqualified(name: str) -> str:
    return _QUALIFIER.split(name)[-1]


def _name(node: SgNode) -> str | None:
    if node.kind().endswith("_specifier") and not node.field("body"):
        return None  # `struct point p` uses a type, and defines none.
    named = node.field("name") or _declared(node) or _bound(node)
    if node.kind() == "impl_item":
        named = _type_name(node.field("type"))
    if not named or not node.is_named():
        return None
    name = re.sub(r"<[^<>]*>(?=::)|\s+|['\"]", "", named.text()).replace("::", ".")
    receiver = _type_name(node.field("receiver"))
    return f"{receiver.text()}.{name}" if receiver else name


def _declared(node: SgNode) -> SgNode | None:
    """C hides a function's name under pointers, references and its parameters."""
    inner = node.field("declarator")
    while inner and inner.kind().endswith("_declarator"):
        inner = inner.field("declarator") or next(reversed(inner.named_children()), None)
    return inner


def _bound(node: SgNode) -> SgNode | None:
    parent = node.parent()
    return parent.field(_BINDINGS[parent.kind()]) if parent and parent.kind() in _BINDINGS else None


def _type_name(node: SgNode | None) -> SgNode | None:
    return node and (node.find(kind="type_identifier") or node)
