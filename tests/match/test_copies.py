import pytest

from escapes.match import copies as module
from escapes.match.copies import Copies
from escapes.sandbox.files import make_folder, scratch_folder, write_file
from escapes.sandbox.sandbox import Mount, Sandbox

LOOK = "find . /built -printf '%p %m %y\\n' | sort; cat src/a /built/b"


@pytest.fixture
def lend(tmp_path):
    def make(stack):
        folder = stack.enter_context(scratch_folder(tmp_path))
        write_file(folder, "product/src/a", "one\n")
        write_file(folder, "built/b", "two\n")
        return Sandbox(folder / "product", (Mount(make_folder(folder, "built"), "/built", writable=True),))

    copies = Copies()
    yield lambda key="tree": copies.lend(key, make)
    copies.trim()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "is_used_again"),
    [
        ("mkdir -p new/deep && touch new/deep/x src/y /built/z && chmod 0 new && ln -s /built link", True),
        ("cp -p src/a /tmp/a && echo ONE >src/a && touch -r /tmp/a src/a", False),
        ("echo TWO >/built/b", False),
        ("rm src/a", False),
        ("chmod 500 src", False),
        ("mv src moved && ln -s moved src", False),
    ],
)
def test_no_run_leaves_a_trace_for_the_next(lend, command, is_used_again):
    with lend() as first:
        fresh = first.run(LOOK).output
        assert first.run(command).exit_code == 0
    with lend() as second:
        assert second.run(LOOK).output == fresh
    assert (second is first) == is_used_again


def test_a_copy_has_one_borrower_and_one_tree(lend):
    with lend() as first, lend() as second:
        assert first.checkout != second.checkout
    with lend("another") as third:
        assert third.checkout not in (first.checkout, second.checkout)


def test_idle_copies_keep_to_their_room(lend, monkeypatch):
    monkeypatch.setattr(module, "_MOST_IDLE_BYTES", 1)
    with lend() as sandbox:
        assert sandbox.checkout.exists()
    assert not sandbox.checkout.exists()
