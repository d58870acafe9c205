"""A new workspace, with an `escapes.toml` that shows what can be set."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from pathlib import Path

import tomli_w

from escapes.errors import InputError
from escapes.records.config import to_instant
from escapes.records.names import product_name
from escapes.workspace.files import write_bytes
from escapes.workspace.layout import CONFIG_FILE, Workspace

_HEAD = """\
name = "{snapshot:%Y-%m}"  # the set, frozen to sealed/sets/{snapshot:%Y-%m}/
snapshot = {written}  # the arms see the code as it was then, and are scored on bugs reported since
min_per_product = 5  # a product with fewer live bugs is dropped
max_per_product = 12
# cap_usd = 10  # the most that a paid arm may spend on one scan
"""
_ARMS = """\
[arms.static]

# [arms.my-tool]
# command = "my-tool scan . > $ESCAPES_FINDINGS"
# mounts = ["/opt/my-tool"]
"""


def create_workspace(
    root: Path, repos: Sequence[str], snapshot: str, *, clone: str | None = None, tracker: str | None = None
) -> Workspace:
    path = root / CONFIG_FILE
    if path.exists():
        raise InputError(f"{path} exists already: edit it, or start in another folder")
    try:
        instant = to_instant(snapshot)
        names = list(dict.fromkeys(map(product_name, repos)))
    except ValueError as error:
        raise InputError(str(error)) from None
    sources = {key: value for key, value in {"clone": clone, "tracker": tracker}.items() if value}
    if sources and len(names) > 1:
        raise InputError(
            f"--clone and --tracker suit one product: name one, and add the rest to {CONFIG_FILE}"
        )
    products = [
        f"[[products]]\n{tomli_w.dumps({'repo': name, 'direction': 'A', **sources})}" for name in names
    ]
    head = _HEAD.format(snapshot=instant, written=_as_toml(instant))
    write_bytes(path, "\n".join([head, *products, _ARMS]).encode())
    return Workspace.open(root)


def _as_toml(instant: datetime) -> str:
    is_plain_date = instant.time() == time() and instant.utcoffset() == timedelta()
    return (instant.date() if is_plain_date else instant).isoformat()
