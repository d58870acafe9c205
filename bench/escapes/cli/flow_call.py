"""How a long command reaches its flow."""

import importlib
import logging
import signal
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


def call_flow(name: str, workspace: "Workspace", **parameters: Any) -> Any:
    """Runs the flow of that name here, with the parameters that its deployment would get."""
    from escapes.flows.server import prefect_api

    # Prefect silences the root logger's handler, and a stage's warning, such as a long wait, must be seen.
    logging.getLogger("escapes").addHandler(logging.StreamHandler())
    try:
        with prefect_api(workspace):
            flow = getattr(importlib.import_module(f"escapes.flows.{name}"), name)
            if "set_name" in flow.parameters.properties:
                parameters["set_name"] = workspace.config.name
            return flow(workspace=str(workspace.root), **parameters)
    except KeyboardInterrupt:
        click.echo("Stopped. Nothing stored is lost: run the same command to go on.", err=True)
        # Python would wait for the tasks' threads. Stages are safe to kill, and sandboxes die with us.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
