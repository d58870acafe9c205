"""Several arms in one command. All are checked first, so that a slip shows before hours of other work."""

from typing import Any

from escapes.arms.plan import check_request
from escapes.arms.registry import load_arm
from escapes.arms.request import RunRequest
from escapes.errors import InputError
from escapes.workspace.layout import CONFIG_FILE, Workspace


def requests_for(workspace: Workspace, arms: list[str] | None, **shared: Any) -> list[RunRequest]:
    """One for each of `arms`, or else for each configured arm."""
    requests = [RunRequest(arm=arm, **shared) for arm in dict.fromkeys(arms or workspace.config.arms)]
    if not requests:
        raise InputError(f"There is no arm to run: add a table such as [arms.static] to {CONFIG_FILE}")
    for request in requests:
        check_request(workspace, request)
    return requests


def require_total_cap(workspace: Workspace, requests: list[RunRequest]) -> None:
    """For a scan, which runs on a schedule, where nobody reads what it could cost."""
    for request in requests:
        could_spend = load_arm(workspace, request).spends != "never" and request.cap(workspace)
        if could_spend and workspace.config.total_cap_usd is None:
            raise InputError(
                f"{request.arm} can spend money, so a scan needs a cap on its total: "
                f"set `total_cap_usd` in {CONFIG_FILE}"
            )
