"""Lays out the demo's workspace. From there on, it goes through the same code as real use."""

from importlib.resources import files
from pathlib import Path

from escapes.demo.dump import write_dump
from escapes.demo.history import write_history
from escapes.demo.story import Story, bundled_story
from escapes.errors import InputError
from escapes.workspace.files import write_bytes
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.locks import locked

STORIES = ("tally", "layers", "slots", "greet")
_MARKER = ".escapes-demo"


def create_demo(folder: Path) -> Workspace:
    """A demo that is already there is opened as it stands, with whatever its user has changed."""
    folder = folder.resolve()
    _claim(folder)
    with locked(folder / CONFIG_FILE):
        if not (folder / CONFIG_FILE).exists():
            _lay_out(folder)
    workspace = Workspace.open(folder)
    if not workspace.config.fixtures:
        raise InputError(f"{folder} is no longer a demo, since `fixtures` is not true: name a new folder")
    return workspace


def write_product(story: Story, folder: Path) -> dict[str, str]:
    """Writes a story's git history and tracker into a workspace, and returns its `[[products]]` table."""
    home = f"products/{story.repo.partition('/')[2]}"
    table = {"repo": story.repo, "clone": f"{home}/history.git", "tracker": f"{home}/tracker"}
    write_dump(story, write_history(story, folder / table["clone"]), folder / table["tracker"])
    return table


def _claim(folder: Path) -> None:
    """The marker comes first and the configuration last, so a demo that was cut short can be finished."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = [path.name for path in folder.iterdir()]
        if names and _MARKER not in names:
            raise InputError(f"{folder} is not empty, and is not a demo: name a new or an empty folder")
        (folder / _MARKER).touch()
    except OSError as error:
        raise InputError(f"Can't make a demo in {folder}: {error.strerror}. Name another folder") from None


def _lay_out(folder: Path) -> None:
    # A git that was killed leaves its locks behind.
    for lock in folder.glob("products/*/history.git/**/*.lock"):
        lock.unlink()
    for name in STORIES:
        write_product(bundled_story(name), folder)
    bundle = files("escapes.demo")
    write_bytes(folder / "finder" / "finder.py", (bundle / "finder.py").read_bytes())
    write_bytes(folder / "development.txt", b"fixtures/greet\n")
    write_bytes(folder / CONFIG_FILE, (bundle / CONFIG_FILE).read_bytes())
