"""What `mine` left for us."""

from escapes.errors import InputError
from escapes.records.tracker import Tracker
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace


def load_tracker(workspace: Workspace, product: str) -> Tracker:
    path, config = workspace.tracker(product), workspace.config
    if not path.exists():
        raise InputError(f"{product} has not been mined for set {config.name}: run `escapes mine`")
    tracker = read_record(path, Tracker)
    if (tracker.since, tracker.until) != (config.snapshot, config.until):
        raise InputError(f"{product} was mined for other dates: run `escapes mine` again")
    return tracker
