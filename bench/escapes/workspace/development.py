"""Development lists: the products that some arm was tuned on, which can't be held out."""

from escapes.errors import InputError
from escapes.records.names import product_name
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import Workspace


def development_products(workspace: Workspace) -> dict[str, str]:
    """Each listed product, with the first list that names it. A line that we can't read is an error,
    since skipping it would pass its product off as held out."""
    listed: dict[str, str] = {}
    for name in workspace.config.development_lists:
        path = workspace.resolve(name)
        for number, line in enumerate(read_user_text(path).splitlines(), start=1):
            if text := line.partition("#")[0].strip():
                try:
                    listed.setdefault(product_name(text), path.name)
                except ValueError as error:
                    raise InputError(f"{path}, line {number}: {error}") from None
    return listed
