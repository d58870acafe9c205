"""Workspaces and records with defaults, so that a test states only what it is about."""

from datetime import UTC, datetime

import tomli_w

from escapes.records.entry import Entry
from escapes.records.run import Run
from escapes.workspace.layout import Workspace

SNAPSHOT = datetime(2026, 1, 1, tzinfo=UTC)


def make_workspace(root, **config):
    root.mkdir(parents=True, exist_ok=True)
    defaults = {"name": "test", "snapshot": SNAPSHOT, "min_per_product": 1}
    (root / "escapes.toml").write_text(tomli_w.dumps(defaults | config))
    return Workspace.open(root)


def make_entry(product="acme/tool", number=1, live=True, words="It crashes.", **fields):
    url = f"https://github.com/{product}"
    defaults = {
        "id": f"{product}#{number}",
        "product": product,
        "direction": "B",
        "language": "Python",
        "issue": {
            "number": number,
            "url": f"{url}/issues/{number}",
            "title": words.splitlines()[0],
            "created_at": "2026-02-01T00:00:00Z",
            "user_words": words,
        },
        "fix": {
            "url": f"{url}/pull/{number + 1000}",
            "merged_at": "2026-03-01T00:00:00Z",
            "how_linked": ["pr-body"],
        },
        "pre_fix_sha": f"a{number:039x}",
        "fix_sha": f"b{number:039x}",
        "sites": [{"path": "tool.py", "lines": [1, 2], "symbol": "main"}],
        "snapshot": {"live": live, "basis": "history"},
        "classes": ["crash"],
        "severity": "medium",
    }
    return Entry.model_validate(defaults | fields)


def make_run(**fields):
    defaults = {
        "label": "first",
        "arm": "tool",
        "product": "acme/tool",
        "mode": "snapshot",
        "commit": "c" * 40,
        "repeat": 1,
        "status": "finished",
        "source": "run",
        "started_at": "2026-09-01T00:00:00Z",
        "finished_at": "2026-09-01T00:10:00Z",
        "cost_usd": 0,
    }
    return Run.model_validate(defaults | fields)
