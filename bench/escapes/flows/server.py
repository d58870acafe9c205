"""The Prefect API that a command's flows talk to: the configured one, or else one inside this process."""

import os
import shutil
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import copy_context
from importlib.metadata import version
from pathlib import Path
from typing import Any

from escapes.errors import EscapesError, InputError
from escapes.sandbox.files import scratch_folder, sweep
from escapes.workspace.files import replacing
from escapes.workspace.layout import Workspace
from escapes.workspace.machine import raise_if_disk_is_full

_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # The command shows its own progress, and reports a failure once.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


@contextmanager
def prefect_api(workspace: Workspace) -> Iterator[None]:
    """Enter this before importing a flow: Prefect reads its settings when it is imported."""
    sweep(workspace.cache)
    folder = workspace.cache / "prefect"
    # A home for each command, so that two at once, or a killed one, share no state.
    with scratch_folder(folder) as home, _blaming_a_full_disk(home):
        profiles = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser() / "profiles.toml"
        for name, value in {**_DEFAULTS, "PREFECT_PROFILES_PATH": str(profiles)}.items():
            os.environ.setdefault(name, value)
        os.environ["PREFECT_HOME"] = str(home)

        from prefect.settings import get_current_settings

        if url := get_current_settings().api.url:
            _require_reachable(url)
            yield
        else:
            with _embedded(home / "prefect.db", folder / f"blank-{version('prefect')}.db"):
                yield


@contextmanager
def _blaming_a_full_disk(home: Path) -> Iterator[None]:
    """Prefect tells of one as an error of SQLite's, or as a status of 500."""
    raise_if_disk_is_full(home)
    try:
        yield
    except Exception as error:
        if not isinstance(error, InputError):
            raise_if_disk_is_full(home)
        raise


def _require_reachable(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise EscapesError(
                f"The Prefect server at {url} does not answer ({error}): start it, or unset PREFECT_API_URL"
            )


@contextmanager
def _embedded(database: Path, blank: Path) -> Iterator[None]:
    """Prefect's ephemeral server on a thread, which spares a second import and can't outlive us."""
    import uvicorn
    from prefect import settings
    from prefect.events.worker import EventsWorker
    from prefect.server.api.server import create_app

    migrated = blank.exists()
    if migrated:
        shutil.copyfile(blank, database)
    listener = socket.create_server(("127.0.0.1", 0))
    overrides: dict[Any, object] = {
        settings.PREFECT_API_URL: f"http://127.0.0.1:{listener.getsockname()[1]}/api",
        settings.PREFECT_API_DATABASE_MIGRATE_ON_START: not migrated,
        settings.PREFECT_LOGGING_TO_API_ENABLED: False,
    }
    with listener, settings.temporary_settings(overrides):
        app = create_app(ephemeral=True, webserver_only=True, final=True)
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=copy_context().run, args=(server.run, [listener]), daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise EscapesError(f"Prefect's embedded server did not start: is {database.parent} writable?")
            time.sleep(0.02)
        if not migrated:
            # Migrating takes seconds, so the next command starts from a copy.
            with replacing(blank) as draft, closing(sqlite3.connect(database)) as connection:
                connection.execute("VACUUM INTO ?", [str(draft)])
        try:
            yield
        finally:
            EventsWorker.drain_all(timeout=5)
            server.should_exit = True
            thread.join(timeout=5)
