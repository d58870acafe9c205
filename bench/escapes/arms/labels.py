"""A label's runs of one arm are pooled into one score, so they must all come from the same arm."""

from escapes.arms.arm import Arm
from escapes.errors import InputError
from escapes.records.base import digest
from escapes.records.run import Identity
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import runs_of_arm

_DIGEST_LENGTH = 64


def identity_of(arm: Arm, cap_usd: float | None) -> Identity:
    identity: Identity = {"prompt": {}, "arm": {}, "model": {}, "caps": {}} | arm.identity()
    identity["caps"] |= {"number of findings": "all" if arm.unlimited else "ten"}
    if arm.takes_cap:
        identity["caps"] |= {"spend cap": "none" if cap_usd is None else f"${cap_usd:g}"}
    return identity


def hashes_of(identity: Identity) -> dict[str, str]:
    return {name: digest({**parts}) for name, parts in identity.items()}


def check_label(workspace: Workspace, label: str, arm: str, identity: Identity) -> None:
    # A fault is no result, and its remedy is often a change to the arm.
    earlier = next((run for run in runs_of_arm(workspace, label, arm) if run.status != "fault"), None)
    if earlier and earlier.source == "imported":
        raise InputError(f"The label {label} holds imported findings of {arm}: run it under another label")
    if earlier and (changes := _changes(earlier.identity, identity)):
        raise InputError(
            f"{arm} has changed since it ran under the label {label}: {'; '.join(changes)}. "
            "Use a new label, or undo the change."
        )


def _changes(before: Identity, now: Identity) -> list[str]:
    """A part that only one side has, such as an analyser installed since, played no part on the other."""
    return [
        f"its {part} changed" if len(value) == _DIGEST_LENGTH else f"its {part} went from {old} to {value}"
        for name, parts in now.items()
        for part, value in parts.items()
        if (old := before.get(name, {}).get(part, value)) != value
    ]
