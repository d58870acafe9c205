"""Reading many fixes on several cores. Workers only fill the cache, so one that dies loses nothing.

They are plain subprocesses, since `multiprocessing` would run a caller's script again, and is refused
inside a task runner's own workers.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from escapes.git.repo import GitError, Repo
from escapes.verify.cache import remembered
from escapes.verify.evidence import Evidence, Question, read_evidence

CORES = min(8, os.cpu_count() or 1)
# Starting a worker costs about as much as reading five fixes.
_LEAST_SHARE = 20


def cached_evidence(repo: Repo, question: Question, path: Path) -> Evidence:
    return remembered(path, Evidence, lambda: read_evidence(repo, question))


def read_ahead(repo: Repo, questions: dict[Path, Question]) -> None:
    missing = [(str(path), it.model_dump(mode="json")) for path, it in questions.items() if not path.exists()]
    workers = min(CORES, len(missing) // _LEAST_SHARE)
    if workers < 2:
        return

    def start(number: int) -> None:
        share = json.dumps(missing[number::workers]).encode()
        subprocess.run([sys.executable, "-P", "-m", __name__, repo.path], input=share, capture_output=True)

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(start, range(workers)))


def _work(repo: Repo) -> None:
    parent = os.getppid()
    for path, question in json.load(sys.stdin):
        if os.getppid() != parent:
            return
        with suppress(GitError):
            cached_evidence(repo, Question.model_validate(question), Path(path))


if __name__ == "__main__":
    _work(Repo(Path(sys.argv[1])))
