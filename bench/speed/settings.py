"""Where the benchmarks find real data. None of it is part of this project."""

import os
import sys
from pathlib import Path


def corpus() -> Path:
    return _folder("ESCAPES_CORPUS", "the corpus, with trackers/, truth/, bugs/, findings/ and labels/")


def clone(repo: str) -> Path:
    """The git directory of `owner/name`, which may be absent."""
    return _folder("ESCAPES_CLONES", "git directories named owner__name") / repo.replace("/", "__")


def _folder(variable: str, holds: str) -> Path:
    if not os.environ.get(variable):
        sys.exit(f"Set {variable} to the folder that holds {holds}.")
    return Path(os.environ[variable]).resolve()
