"""A folder with `escapes.toml`, and the place of everything under its `sealed/`."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self
from urllib.parse import quote

from escapes.errors import InputError
from escapes.records.config import Config, Product
from escapes.records.forward import ForwardScan
from escapes.records.names import product_name
from escapes.records.run import RunKey
from escapes.workspace.files import read_record, write_bytes
from escapes.workspace.settings_file import read_settings

CONFIG_FILE = "escapes.toml"
_SEALED_README = """\
# Sealed

Escapes writes everything here: clones, mined issues, frozen sets, runs and scores. It holds the answers,
so keep it out of git and out of reach of the bug finders that you measure.
"""


@dataclass(frozen=True)
class Workspace:
    root: Path
    config: Config
    scan: ForwardScan | None = None
    """The forward scan that the set follows, if it is named after one."""

    @classmethod
    def open(cls, root: Path, set_name: str | None = None) -> Self:
        """`set_name` stands in for the name in `escapes.toml`."""
        path = root.resolve() / CONFIG_FILE
        if not path.is_file():
            raise InputError(f"No {CONFIG_FILE} in {path.parent}: go to a workspace, or run `escapes init`")
        config = read_settings(path, Config, **{"name": set_name} if set_name else {})
        workspace = cls(path.parent, config)
        workspace._keep_out_of_git()
        return workspace._following_scan()

    def _following_scan(self) -> Self:
        """The set `LABEL@DAY` has the time and the commits of the scan `LABEL` as its snapshot."""
        label, _, day = self.config.name.partition("@")
        if not self.scan_file(label).exists():
            return self
        scan = read_record(self.scan_file(label), ForwardScan)
        try:
            last_day = date.fromisoformat(day) if day else None
        except ValueError:
            raise InputError(f"{day} is not a day: name the set as {label}@2026-01-31") from None
        return replace(self, config=scan.configure(self.config, last_day), scan=scan)

    def scanned_commit(self, product: str) -> str | None:
        """It beats the last commit before the snapshot's time, as one dated earlier can be pushed later."""
        return self.scan.commits[product] if self.scan else None

    def _keep_out_of_git(self) -> None:
        for name, text in {".gitignore": "*\n!README.md\n", "README.md": _SEALED_README}.items():
            if not (self.sealed / name).exists():
                write_bytes(self.sealed / name, text.encode())

    def resolve(self, path: str) -> Path:
        """A path from `escapes.toml`, where it is relative to the workspace."""
        return (self.root / Path(path).expanduser()).resolve()

    def products(self) -> list[Product]:
        if not self.config.products:
            raise InputError(f'{CONFIG_FILE} names no product: add [[products]] with repo = "owner/name"')
        return self.config.products

    def product(self, name: str) -> Product:
        try:
            repo = product_name(name)
        except ValueError as error:
            raise InputError(str(error)) from None
        for product in self.config.products:
            if product.repo == repo:
                return product
        raise InputError(f"{repo} is not in {CONFIG_FILE}: add it under [[products]]")

    @property
    def sealed(self) -> Path:
        return self.root / "sealed"

    @property
    def database(self) -> Path:
        return self.sealed / "escapes.duckdb"

    @property
    def results(self) -> Path:
        return self.sealed / "results.json"

    @property
    def report(self) -> Path:
        return self.sealed / "report"

    @property
    def corrections(self) -> Path:
        return self.sealed / "corrections"

    @property
    def rulings(self) -> Path:
        return self.sealed / "rulings"

    @property
    def judgements(self) -> Path:
        """Paid for, so not a cache."""
        return self.sealed / "judgements"

    @property
    def sets(self) -> Path:
        return self.sealed / "sets"

    @property
    def runs(self) -> Path:
        return self.sealed / "runs"

    @property
    def scans(self) -> Path:
        return self.sealed / "scans"

    def scan_file(self, label: str) -> Path:
        return self.scans / f"{label}.json"

    @property
    def matchings(self) -> Path:
        return self.sealed / "matches"

    @property
    def builds(self) -> Path:
        return self.sealed / "builds"

    @property
    def cache(self) -> Path:
        """Whatever is here can be deleted, at the cost of time alone."""
        return self.sealed / "cache"

    @property
    def frozen_set(self) -> Path:
        return self.sets / self.config.name

    @property
    def assembled(self) -> Path:
        return self.builds / self.config.name / "assembled.json"

    def clone(self, product: str) -> Path:
        return self.sealed / "clones" / f"{folder_name(product)}.git"

    def tracker(self, product: str) -> Path:
        return self.builds / self.config.name / folder_name(product) / "tracker.json"

    def verification(self, product: str) -> Path:
        return self.builds / self.config.name / folder_name(product) / "verification.json"

    def run(self, key: RunKey) -> Path:
        """The folder of one run."""
        return self.runs / _run_path(key)

    def matching(self, key: RunKey) -> Path:
        return self.matchings / self.config.name / _run_path(key) / "matching.json"


def folder_name(product: str) -> str:
    """`owner+name`: no owner or name holds a plus, so two products never share a folder."""
    return "+".join(quote(part, safe="") for part in product.split("/"))


def _run_path(key: RunKey) -> Path:
    return Path(key.label, key.arm, folder_name(key.product), key.mode, key.commit, str(key.repeat))
