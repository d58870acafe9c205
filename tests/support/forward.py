"""A product with a bug that the demo's finder finds today, and that a user reports only afterwards."""

from datetime import UTC, datetime, timedelta
from importlib.resources import files

import tomli_w

from escapes.demo.create import write_product
from escapes.demo.story import Change, Commit, Edit, Issue, Pull, bundled_story
from escapes.workspace.layout import Workspace

TEST = """
    def test_comments_are_dropped(self):
        self.assertEqual(load("port = 80  # the default")["port"], "80")
"""


def workspace_with_an_unreported_bug(folder, **settings):
    product = write_product(bundled_story("layers"), folder)
    (folder / "finder.py").write_bytes((files("escapes.demo") / "finder.py").read_bytes())
    config = {
        "name": "past",
        "fixtures": True,
        "snapshot": "2026-01-01",
        "min_per_product": 2,
        "products": [product | {"test": "python3 -m unittest -v {tests}"}],
        "arms": {"scripted": {"command": 'python3 "$ESCAPES_MOUNT_1"', "mounts": ["finder.py"]}},
    }
    (folder / "escapes.toml").write_text(tomli_w.dumps(config | settings))
    return Workspace.open(folder)


def report_and_fix(workspace, earlier=()):
    """`earlier` are changes that land before the fix."""
    now = datetime.now(UTC)
    issue = Issue(
        number=20,
        at=now,
        title="A trailing comment ends up in the value",
        body="`port = 80  # the default` loads with the comment in it, so connecting fails.",
    )
    edit = Edit(path="layers/syntax.py", old='line.split("=", 1)', new='line.split(" #")[0].split("=", 1)')
    fix = Change(
        at=now + timedelta(seconds=1),
        closes=[20],
        pull=Pull(number=21, title="Drop trailing comments", body="Fixes #20", landed_by="squash"),
        commits=[Commit(message="Drop comments", edits=[edit], append={"tests/test_load.py": TEST})],
    )
    write_product(bundled_story("layers").continued([*earlier, fix], [issue]), workspace.root)
