from typing import TYPE_CHECKING

import click

from escapes.cli.options import in_workspace

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command()
@in_workspace
def command(workspace: "Workspace") -> None:
    """Verify that the frozen set and the sealed scans are unchanged, byte for byte."""
    from escapes.workspace.scans import check_scan, load_scans
    from escapes.workspace.seal import load_set

    scans = load_scans(workspace)
    for scan in scans:
        check_scan(workspace, scan)
        state = (
            f"is intact. Hash: {scan.seal.hash}"
            if scan.seal
            else "is not sealed: finish it with `escapes scan --label`"
        )
        click.echo(f"Scan {scan.label} {state}")
    # A workspace that only scans forward has no set of the configured name.
    if not scans or workspace.scan or workspace.frozen_set.exists():
        frozen = load_set(workspace)
        click.echo(
            f"Set {workspace.config.name} is intact. Entries: {len(frozen.entries)}. Hash: {frozen.hash}"
        )
