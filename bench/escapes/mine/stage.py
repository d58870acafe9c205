"""The stage: a product's closed issues in the window, each with the changes that claim to fix it."""

from pathlib import Path

from escapes.git.repo import Repo
from escapes.mine.cloning import clone_product
from escapes.mine.dump.files import dump_files
from escapes.mine.dump.source import read_dump
from escapes.mine.facts import Facts
from escapes.mine.links import linked_issues
from escapes.records.config import Product
from escapes.records.tracker import Tracker
from escapes.workspace.files import json_lines, read_record, write_bytes
from escapes.workspace.layout import Workspace, folder_name
from escapes.workspace.locks import locked
from escapes.workspace.stamps import Stamp, code_version, file_states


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


def _mine_dump(workspace: Workspace, product: str, repo: Repo, files: list[Path], place: Path) -> Tracker:
    config, stored = workspace.config, workspace.tracker(product)
    window, code = f"{config.snapshot} {config.until}", code_version("mine", "git", "records")
    stamp = Stamp(place, stored, [file_states(files), repo.state(), window, code])
    if stamp.holds():
        return read_record(stored, Tracker)
    tracker = _store(workspace, product, repo, read_dump(files, product, repo, config.snapshot))
    stamp.renew()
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
