"""The stage: a product's closed issues in the window, each with the changes that claim to fix it."""

from pathlib import Path

from escapes.git.repo import Repo
from escapes.mine.cloning import clone_product
from escapes.mine.dump.files import dump_files
from escapes.mine.dump.source import read_dump
from escapes.mine.facts import Facts
from escapes.mine.links import linked_issues
from escapes.records.base import digest
from escapes.records.config import Product
from escapes.records.tracker import Tracker
from escapes.workspace.files import json_lines, read_record, write_bytes
from escapes.workspace.layout import Workspace, folder_name
from escapes.workspace.locks import locked


def mine_product(workspace: Workspace, product: Product) -> Tracker:
    cache = workspace.cache / "mine" / folder_name(product.repo)
    with locked(cache):
        if product.tracker:
            files = dump_files(workspace.resolve(product.tracker), product.repo)
            repo = clone_product(workspace, product)
            return _mine_dump(workspace, product.repo, repo, files, cache / f"{workspace.config.name}.stamp")
        from escapes.mine.github.source import read_github  # A dump has no need of an HTTP client.

        with read_github(workspace, product.repo, cache) as facts:
            # Fetched last, so that the clone has every fix that the tracker names.
            return _store(workspace, product.repo, clone_product(workspace, product), facts)


def _mine_dump(workspace: Workspace, product: str, repo: Repo, files: list[Path], stamp: Path) -> Tracker:
    """The stamp ties a stored tracker to the dump, the clone, the window and the code that gave it."""
    config, stored = workspace.config, workspace.tracker(product)
    states = ((file, file.stat()) for file in (*files, *sorted(Path(__file__).parent.rglob("*.py"))))
    inputs = digest(
        [
            *(f"{file} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}" for file, state in states),
            repo.text("for-each-ref", "--format=%(HEAD) %(refname) %(objectname)", "refs/heads"),
            f"{config.snapshot} {config.until}",
        ]
    )
    if stamp.exists() and stored.exists() and stamp.read_text() == inputs + digest(stored.read_bytes()):
        return read_record(stored, Tracker)
    tracker = _store(workspace, product, repo, read_dump(files, product, repo, config.snapshot))
    write_bytes(stamp, (inputs + digest(stored.read_bytes())).encode())
    return tracker


def _store(workspace: Workspace, product: str, repo: Repo, facts: Facts) -> Tracker:
    since, until = workspace.config.snapshot, workspace.config.until
    issues = [it for it in linked_issues(facts, product, repo, since) if not until or it.created_at < until]
    issues.sort(key=lambda issue: issue.number)
    tracker = Tracker(product=product, since=since, until=until, issues=issues, withheld=facts.withheld)
    path, content = workspace.tracker(product), json_lines([tracker])
    if not path.exists() or path.read_bytes() != content:
        write_bytes(path, content)
    return tracker
