import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.errors import InputError
from escapes.git.clone import sync_clone
from escapes.git.repo import GitError
from support.github_server import TOKEN, StandIn
from support.history import History


@pytest.fixture
def origin(tmp_path):
    history = History(tmp_path / "acme/tool.git", branch="trunk")
    history.commit({"a.txt": "one\n"})
    history.commit({"a.txt": "two\n"})
    return history


@pytest.fixture
def ours(tmp_path):
    return tmp_path / "sealed/clone.git"


@pytest.fixture(params=["path", "url"])
def sync(request, origin, ours, tmp_path):
    with StandIn(git_root=tmp_path) as github:
        source = str(origin.path) if request.param == "path" else f"{github.url}/acme/tool.git"
        yield lambda: sync_clone(source, ours, TOKEN)


def branches(repo):
    return repo.text("branch", "--format=%(HEAD)%(refname:lstrip=2)").split()


def working_clone(origin, *options):
    origin.git("clone", *options, str(origin.path.parent / "work"))
    return History(origin.path.parent / "work")


def test_a_clone_follows_its_source_and_keeps_what_a_force_push_drops(origin, sync):
    origin.git("branch", "old")
    origin.git("tag", "v1")
    dropped = sync().resolve("v1")
    for command in ("reset --hard HEAD~", "branch -m main", "branch -D old", "branch old/new", "tag -d v1"):
        origin.git(*command.split())
    head = origin.commit({"a.txt": "three\n"})
    clone = sync()
    clone.run("gc", "--quiet")
    assert (branches(clone), clone.resolve("HEAD"), clone.resolve("v1")) == (["*main", "old/new"], head, None)
    assert clone.read(dropped, "a.txt") == b"two\n"


def test_what_a_killed_run_left_is_cleared(origin, ours, sync):
    (ours.parent / ".clone.git.draft/objects").mkdir(parents=True)
    sync()
    for lock in ("refs/heads/trunk", "HEAD", "objects/info/commit-graphs/commit-graph-chain"):
        (ours / f"{lock}.lock").touch()
    head = origin.commit({"a.txt": "three\n"})
    assert sync().resolve("HEAD") == head
    assert [path.name for path in ours.parent.iterdir() if path.is_dir()] == ["clone.git"]


def test_two_commands_at_once_share_one_clone(origin, sync):
    with ThreadPoolExecutor() as pool:
        heads = set(pool.map(lambda _: sync().resolve("HEAD"), range(3)))
    assert heads == {origin.repo.resolve("HEAD")}


def test_a_local_source_is_only_read_and_may_then_go(origin, ours):
    def state():
        return {path: path.stat().st_ctime_ns for path in origin.path.rglob("*")}

    before = state()
    clone = sync_clone(origin.path.as_uri(), ours)
    assert state() == before
    shutil.rmtree(origin.path)
    assert clone.read("HEAD", "a.txt") == b"two\n"


def test_a_working_clone_gives_what_its_remote_published(origin, ours):
    origin.git("branch", "1.x")
    work = working_clone(origin, str(origin.path))
    published = origin.commit({"a.txt": "three\n"})
    work.git("fetch")
    work.commit({"a.txt": "unpushed\n"})
    work.git("checkout", "-b", "main")
    clone = sync_clone(str(work.path), ours)
    assert (branches(clone), clone.resolve("HEAD")) == (["1.x", "main", "*trunk"], published)


def test_of_several_remotes_the_product_is_followed(origin, ours, tmp_path):
    origin.git("clone", "--bare", ".", str(tmp_path / "fork.git"))
    work = working_clone(origin, str(tmp_path / "fork.git"))
    forked, head = origin.repo.resolve("HEAD"), origin.commit({"a.txt": "three\n"})
    work.git("remote", "add", "-f", "parent", str(origin.path))
    assert sync_clone(str(work.path), ours, product="acme/tool").resolve("HEAD") == head
    assert sync_clone(str(work.path), ours, product="other/name").resolve("HEAD") == forked


def test_a_source_may_lack_a_blob(origin, ours):
    blob = origin.git("rev-parse", "HEAD~:a.txt")
    (origin.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    clone = sync_clone(str(origin.path), ours)
    assert (clone.read("HEAD~", "a.txt"), clone.read("HEAD", "a.txt")) == (None, b"two\n")


def test_a_source_may_borrow_objects_or_be_a_linked_work_tree(origin, ours, tmp_path):
    work = working_clone(origin, "--shared", str(origin.path))
    work.git("worktree", "add", str(tmp_path / "linked"))
    assert sync_clone(str(tmp_path / "linked"), ours).read("HEAD~", "a.txt") == b"one\n"


def test_a_shallow_history_is_marked_until_it_is_whole(origin, ours, sync):
    work = working_clone(origin, "--depth=1", origin.path.as_uri())
    clone = sync_clone(str(work.path), ours)
    assert (len(clone.log()), clone.text("rev-parse", "--is-shallow-repository")) == (1, "true\n")
    assert len(sync().log()) == 2
    assert len(sync_clone(str(work.path), ours).log()) == 2


def test_a_bad_source_is_named_and_leaves_nothing(origin, ours, tmp_path):
    (origin.path / "inner").mkdir()
    for source in (origin.path / "inner", tmp_path / "absent"):
        with pytest.raises(InputError, match="is not a git directory"):
            sync_clone(str(source), ours)
    with pytest.raises(InputError, match="no default branch"):
        sync_clone(str(History(tmp_path / "empty").path), ours)
    with StandIn(git_root=tmp_path) as github, pytest.raises(GitError, match="GITHUB_TOKEN") as refusal:
        sync_clone(f"{github.url}/acme/tool.git".replace("//", "//me:wrong-secret@"), ours)
    assert "wrong-secret" not in str(refusal.value)
    assert not [path for path in ours.parent.iterdir() if path.is_dir()]
