"""Keeps a small workspace as this release writes it. Run it once for each release, and commit the archive."""

import sys
import tarfile
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from escapes.match.review.doubts import pairs_to_review
from escapes.match.review.rulings import record_ruling
from escapes.mine.stage import mine_product
from escapes.records.entry import Correction
from escapes.verify.corrections import record_correction
from support.cases import Suite
from support.cli import escapes
from support.faults import study
from support.forward import report_and_fix
from support.model_server import ModelServer

DERIVED = {"cache", "clones", "report", "escapes.duckdb"}
FORWARD_ARM = """
[arms.scripted]
command = 'python3 "$ESCAPES_MOUNT_1"'
mounts = ["finder.py"]
"""


def use_every_feature(folder):
    root, label = folder / "workspace", ("--label", study.LABEL)
    workspace = study.lay_out(root)
    product = workspace.config.products[0].repo
    with (root / "escapes.toml").open("a") as config:
        config.write(FORWARD_ARM)
    with ModelServer(study.model) as server:
        server.write_env(root / "model.env")
        mine_product(workspace, workspace.product(product))
        record_correction(workspace, product, 4, Correction(by="fixture", why="It is rare.", severity="low"))
        escapes(root, "import", *label, "--arm", "other", "--product", product, "elsewhere.json")
        escapes(root, "bench", *label, "--arm", "paid", "--repeats", 2)
        escapes(root, "score", *label, "--judge")
    [first, *_] = pairs_to_review(workspace, study.LABEL)
    record_ruling(workspace, first, same=False, by="fixture", why="It names no password.")
    escapes(root, "score", *label)

    escapes(root, "scan", "--label", study.SCAN, "--arm", "scripted")
    time.sleep(1)  # Trackers count in whole seconds.
    report_and_fix(workspace)
    escapes(root, "build", "--forward")
    assert len([*workspace.sets.iterdir()]) == 2

    cases = Suite(folder / "suite").write().parent
    escapes(root, "run", "--label", "cases", "--arm", "grep", "--cases", cases)
    escapes(root, "score", "--label", "cases")
    return workspace


def records(workspace):
    found = [path for path in sorted(workspace.sealed.rglob("*")) if path.is_file()]
    kept = [path for path in found if path.relative_to(workspace.sealed).parts[0] not in DERIVED]
    return [workspace.root / "escapes.toml", *(path for path in kept if not path.name.startswith("."))]


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    archive = Path(__file__).with_name(f"{version('escapes')}.tar.xz")
    with tempfile.TemporaryDirectory() as folder:
        workspace = use_every_feature(Path(folder))
        for path in records(workspace):
            places = (folder, sys.prefix, Path.home(), Path(__file__).resolve().parents[2])
            assert not any(str(place).encode() in path.read_bytes() for place in places), f"{path} has a path"
        with tarfile.open(archive, "w:xz") as tar:
            for path in records(workspace):
                tar.add(path, path.relative_to(workspace.root), filter=anonymous)
    print(f"Wrote {archive}")


if __name__ == "__main__":
    main()
