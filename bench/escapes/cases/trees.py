"""The files of a case, as a commit: from there on, a fixture is handled as a real repository is."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from escapes.cases.reading import WrittenCase
from escapes.errors import EscapesError, InputError
from escapes.git.repo import Repo
from escapes.records.config import Config, Product
from escapes.sandbox.files import scratch_folder
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.locks import locked

# Left behind by whoever tried the fixture out.
_NOT_FILES = "node_modules/\n__pycache__/\n.venv/\n.*_cache/\n.DS_Store\n"


@dataclass(frozen=True)
class Tree:
    repo: Repo
    commit: str


@dataclass(frozen=True)
class Trees:
    workspace: Workspace
    clone: Callable[[Workspace, Product], Repo]
    """Brings the workspace's clone of a repository up to date."""
    clones: Path | None = None
    """A folder of local clones, which are used in place of GitHub."""

    def of(self, written: WrittenCase) -> Tree:
        if written.folder:
            return self.committed(written.folder, written.bump.as_of)
        name, commit = str(written.case.repo), str(written.case.commit)
        repo = Repo(self.workspace.clone(name))
        if not (repo.path.exists() and repo.resolve(commit)):
            try:
                repo = self.clone(self.workspace, self._product(name))
            except EscapesError as error:
                cause = str(error).splitlines()[0]
                raise type(error)(
                    f"{written.path}: {cause}\nTo read it from a local clone, give --clones DIR."
                ) from None
        if not repo.resolve(commit):
            raise InputError(f"{written.path}: no branch or tag of {name} has the commit {commit}")
        return Tree(repo, commit)

    def committed(self, folder: Path, date: datetime) -> Tree:
        """The same files and date always give the same commit. Dependencies are installed as of that date."""
        repo = Repo(self.workspace.cache / "cases.git")
        index = repo.path / "index-of-folder"
        details = {"NAME": "fixture", "EMAIL": "", "DATE": date.isoformat()}
        env = {
            f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in details.items()
        }
        env |= {"GIT_DIR": str(repo.path), "GIT_INDEX_FILE": str(index / "index")}
        with locked(repo.path):
            shutil.rmtree(index, ignore_errors=True)
            index.mkdir(parents=True)
            repo.run("init", "--quiet", "--bare", "--template=")
            (index / "exclude").write_text(_NOT_FILES)
            excluded = f"core.excludesFile={index / 'exclude'}"
            Repo(folder).run("-c", excluded, "--work-tree=.", "add", "--all", env=env)
            tree = repo.run("write-tree", env=env).decode().strip()
            commit = repo.run("commit-tree", "-m", "Fixture", tree, env=env).decode().strip()
        return Tree(repo, commit)

    def _product(self, name: str) -> Product:
        if configured := next((each for each in self.workspace.config.products if each.repo == name), None):
            return configured
        if not self.clones:
            return Product(repo=name)
        spellings = [name.replace("/", "__"), name, name.partition("/")[2]]
        folders = {
            str(path.relative_to(self.clones)).lower().removesuffix(".git"): path
            for pattern in ("*", "*/*")
            for path in self.clones.glob(pattern)
        }
        local = next((str(folders[each].resolve()) for each in spellings if each in folders), None)
        return Product(repo=name, clone=local)


@contextmanager
def workspace_or_scratch(folder: Path) -> Iterator[Workspace]:
    """The workspace in `folder`, or else one that lasts as long as the block."""
    if (folder / CONFIG_FILE).exists():
        yield Workspace.open(folder)
        return
    with scratch_folder(Path(tempfile.gettempdir())) as scratch:
        yield Workspace(scratch, Config(name="cases", snapshot=datetime.now(UTC)))
