"""Runs inside the sandbox, on any Python 3: executes a module whose file in the checkout is a stub."""

import _ast  # `ast` could be a module of the product's


def load(hidden, shown, namespace):  # type: ignore[no-untyped-def]
    try:
        with open(hidden, "rb") as file:  # noqa: PTH123
            source = file.read()
    except FileNotFoundError:
        raise ModuleNotFoundError(shown, name=namespace.get("__name__")) from None
    filename = namespace.get("__file__", shown)
    module = compile(source, filename, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    # A statement that does nothing alters every function's bytecode, so a hash of that tells nothing.
    nothing = compile("[]", filename, "exec", _ast.PyCF_ONLY_AST).body[0]
    pending = list(module.body)
    while pending:
        node = pending.pop()
        pending += getattr(node, "body", [])
        if isinstance(node, (_ast.FunctionDef, _ast.AsyncFunctionDef)):
            node.body.insert(isinstance(node.body[0], _ast.Expr), nothing)
    exec(compile(module, filename, "exec", dont_inherit=True), namespace)
