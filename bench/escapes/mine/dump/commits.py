"""The commits of a dump's pull requests. Where a dump says little, the clone may know the rest."""

from collections.abc import Iterable

from escapes.git.repo import Repo
from escapes.mine.dump.shapes import RestPull
from escapes.mine.facts import pull_commit
from escapes.records.tracker import PullCommit

_BATCH = 5000


def commits_of(pulls: dict[int, RestPull], repo: Repo, numbers: list[int]) -> dict[int, list[PullCommit]]:
    listed = [commit for number in numbers for commit in pulls[number].commit_data]
    known = {
        commit.sha: PullCommit(sha=commit.sha, authored_at=commit.authored_at, message=commit.message.strip())
        for commit in listed
        if commit.authored_at and commit.message is not None
    }
    held = held_commits(repo, (commit.sha for commit in listed if commit.sha not in known))
    for start in range(0, len(held), _BATCH):
        known |= {
            it.sha: pull_commit(it) for it in repo.log("--no-walk", *held[start : start + _BATCH], "--")
        }
    return {
        number: [known[it.sha] for it in pulls[number].commit_data if it.sha in known]
        or _fast_forwarded(pulls[number], repo)
        for number in numbers
    }


def _fast_forwarded(pull: RestPull, repo: Repo) -> list[PullCommit]:
    """Pushed as it was, it leaves no sign in the history of where it began."""
    if pull.head_sha != pull.merge_commit_sha or len(held_commits(repo, (pull.base_sha, pull.head_sha))) < 2:
        return []
    return [pull_commit(it) for it in repo.log("--reverse", f"{pull.base_sha}..{pull.head_sha}", "--")]


def held_commits(repo: Repo, shas: Iterable[str | None]) -> list[str]:
    asked = "".join(f"{sha}\n" for sha in shas if sha).encode()
    lines = repo.text("cat-file", "--batch-check", stdin=asked).splitlines()
    return [line.split()[0] for line in lines if line.split()[1] == "commit"]
