"""The `escapes` program. Commands import their stage when they run, so that the quick ones start quickly."""

import atexit
import gc
import importlib
import pkgutil
from typing import Any

import click

from escapes.cli import commands
from escapes.errors import EscapesError
from escapes.workspace.machine import explain


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # `import_` is how Python must spell `import`.
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EscapesError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of a pipe has gone.
        except OSError as error:
            raise click.ClickException(explain(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="escapes")
def main() -> None:
    """Benchmark bug finders against the bugs that real users went on to report.

    Start with `escapes demo`, or with `escapes init owner/name --snapshot DATE`.
    """
    # Records are made by the hundred thousand and hold no cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
    # Else Python collects once more as it ends, which takes a second with Prefect loaded.
    atexit.register(gc.freeze)
