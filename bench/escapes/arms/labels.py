"""A label's runs of one arm are pooled into one score, so they must all come from the same arm."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import get_args

from escapes.arms.agents.compaction import compaction_point
from escapes.arms.arm import Arm
from escapes.arms.registry import settings_of
from escapes.arms.request import RunRequest
from escapes.errors import InputError
from escapes.records.base import digest
from escapes.records.run import Identity, Mode, Run
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import is_locked, locked
from escapes.workspace.runs import load_run, runs_of_arm, save_run

_DIGEST_LENGTH = 64
_RUNNING = "running"
# Each mode is scored apart, so it may have a prompt and caps of its own.
_SHARED_BY_MODES = ("arm", "model")


def counts_all(arm: Arm, mode: Mode) -> bool:
    """A labelled case may have any number of sites."""
    return arm.unlimited or mode == "case"


def identity_of(workspace: Workspace, request: RunRequest, arm: Arm) -> Identity:
    identity: Identity = {"prompt": {}, "arm": {}, "model": {}, "caps": {}} | arm.identity(request.mode)
    identity["caps"] |= {"number of findings": "all" if counts_all(arm, request.mode) else "ten"}
    if arm.spends != "never":
        cap, settings = request.cap(workspace), settings_of(workspace, request.arm)
        identity["caps"] |= {"spend cap": "none" if cap is None else f"${cap:.10g}"}
        named = {
            "model": settings.model,
            "effort": settings.effort,
            "training cutoff": settings.training_cutoff,
        }
        identity["model"] = {part: str(value or "none") for part, value in named.items()} | identity["model"]
        if settings.model:  # This also refuses one that has no price or no key.
            model = request.models(workspace).get(settings.model, getattr(arm, "api", None))
            identity["model"] |= model.identity()
            if settings.early_compaction is not None:
                point = compaction_point(model, cap or 0) if settings.early_compaction else None
                identity["caps"] |= {"compaction point": f"{point:,} tokens" if point else "its own"}
    return identity


def hashes_of(identity: Identity) -> dict[str, str]:
    return {name: digest({**parts}) for name, parts in identity.items()}


def check_label(workspace: Workspace, request: RunRequest, identity: Identity) -> None:
    with locked(workspace.runs / request.label / request.arm):
        _check(workspace, request, identity)


@contextmanager
def claiming_label(workspace: Workspace, request: RunRequest, started: Run) -> Iterator[None]:
    """Stores the run that is starting, so that a changed arm that starts a moment later is refused."""
    with ExitStack() as running:
        with locked(workspace.runs / request.label / request.arm):
            _check(workspace, request, started.identity)
            running.enter_context(locked(workspace.run(started) / _RUNNING))
            save_run(workspace, started, [])
        yield


def _check(workspace: Workspace, request: RunRequest, identity: Identity) -> None:
    label, arm = request.label, request.arm
    for mode in get_args(Mode):
        runs = runs_of_arm(workspace, label, arm, mode)
        if not (earlier := next((run for run in runs if _binds(workspace, run)), None)):
            continue
        if earlier.source == "imported":
            raise InputError(
                f"The label {label} holds imported findings of {arm}: run it under another label"
            )
        shared = identity if mode == request.mode else {name: identity[name] for name in _SHARED_BY_MODES}
        if changes := _changes(earlier.identity, shared):
            raise InputError(
                f"{arm} has changed since it ran under the label {label}: {'; '.join(changes)}. "
                "Use a new label, or undo the change."
            )


def _binds(workspace: Workspace, run: Run) -> bool:
    """A fault is no result, and its remedy is often a change to the arm. A scan under way looks like one."""
    if run.status != "fault":
        return True
    # It may have finished since it was read.
    return is_locked(workspace.run(run) / _RUNNING) or (load_run(workspace, run) or run).status != "fault"


def _changes(before: Identity, now: Identity) -> list[str]:
    """A part that only one side has, such as an analyser installed since, played no part on the other."""
    return [
        f"its {part} changed"
        if _DIGEST_LENGTH in (len(old), len(value))
        else f"its {part} went from {old} to {value}"
        for name, parts in now.items()
        for part, value in parts.items()
        if (old := before.get(name, {}).get(part, value)) != value
    ]
