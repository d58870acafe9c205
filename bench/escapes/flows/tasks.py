"""Running one task for each product."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, as_completed
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from escapes.flows.failures import Failures
from escapes.flows.runners import task_runner
from escapes.workspace.layout import Workspace

T = TypeVar("T")


def for_each(
    workspace: Workspace, verb: str, work: Callable[..., T], jobs: Mapping[str, dict[str, Any]]
) -> list[T]:
    """Calls `work(workspace, **arguments)` as a task named after each job, and waits for them all."""
    # The stages know what is already done. Prefect's cache would be a second, weaker, account of that.
    task = Task(work, name=verb, cache_policy=NO_CACHE, persist_result=False)
    failures, results = Failures(), {}
    with task_runner(workspace) as runner, _progress() as progress:
        bar = progress.add_task(verb, total=len(jobs))
        names: dict[PrefectFuture[T], str] = {
            runner.submit(
                task.with_options(task_run_name=f"{verb} {name}"), {"workspace": workspace, **arguments}
            ): name
            for name, arguments in jobs.items()
        }
        for future in as_completed(list(names)):
            with failures.kept(names[future]):
                results[names[future]] = future.result()
            progress.advance(bar)
    failures.raise_any()
    return [results[name] for name in jobs]


def _progress() -> Progress:
    columns = (
        TextColumn("{task.description:<8}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
