"""Where tasks run: on threads here, or on the Dask cluster that `escapes.toml` names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from prefect.client.orchestration import get_client
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from escapes.errors import EscapesError, InputError, MissingTool
from escapes.workspace.layout import CONFIG_FILE, Workspace

_PATIENCE_SECONDS = 30


class _Threads(ThreadPoolTaskRunner[Any]):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        # Interrupted, so the process is about to end. Waiting for a scan would go on spending for an hour.
        if error and not isinstance(error, Exception) and self._executor:
            self._executor.shutdown(wait=False, cancel_futures=True)
            self._executor = None
        super().__exit__(kind, error, traceback)


@contextmanager
def task_runner(workspace: Workspace) -> Iterator[TaskRunner[Any]]:
    address = workspace.config.dask
    if not address:
        with _Threads(max_workers=workspace.config.workers or os.cpu_count()) as threads:
            yield threads
        return
    if not find_spec("prefect_dask"):
        raise MissingTool(f"{CONFIG_FILE} sets `dask`, which needs an extra: pip install '.[dask]'")
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs={"timeout": _PATIENCE_SECONDS}) as cluster:
        try:
            cluster.client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"The Dask cluster at {address} is not ready ({error}): "
                f"start its scheduler and a worker, or take `dask` out of {CONFIG_FILE}"
            ) from None
        _check_workers(cluster.client, workspace)
        yield cluster


def _check_workers(client: Any, workspace: Workspace) -> None:
    """A worker with a folder of its own at the same path would keep its own ledgers, and so its own caps."""
    with NamedTemporaryFile(dir=workspace.sealed, prefix=".probe-") as probe:
        faults = client.run(_fault, Path(probe.name), version("escapes"), PREFECT_API_URL.value())
    for worker, fault in faults.items():
        if fault:
            raise EscapesError(f"The Dask worker {worker} {fault}")


def _fault(probe: Path, release: str, api_url: str) -> str | None:
    """Runs on a worker."""
    if not probe.exists():
        return f"does not share the workspace: mount {probe.parents[1]} there, at the same path"
    if version("escapes") != release:
        return f"has Escapes {version('escapes')}: install {release} there"
    with temporary_settings({PREFECT_API_URL: api_url}), get_client(sync_client=True) as prefect:
        if prefect.api_healthcheck():
            return f"can't reach Prefect at {api_url}: set PREFECT_API_URL to a shared server"
    return None
