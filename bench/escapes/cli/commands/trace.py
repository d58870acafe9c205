import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.verify.evidence import Evidence


def _instant(text: str) -> datetime:
    from escapes.records.config import to_instant

    return to_instant(text)


@click.command("trace")
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("revisions", metavar="SHA...", nargs=-1, required=True)
@click.option("--snapshot", type=_instant, metavar="DATE", help="Say whether each bug was in the code then.")
@click.option("--execute", is_flag=True, help="Also run each fix's tests, in the sandbox.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="Keep the environments and logs of --execute here, for a second look or a second call.",
)
@options.as_json
def command(
    clone: Path,
    revisions: tuple[str, ...],
    snapshot: datetime | None,
    execute: bool,
    cache: Path | None,
    as_json: bool,
) -> None:
    """Verify bare fix commits, with no workspace.

    Finds what each fix changed and the commit that introduced its bug. CLONE is only read.
    """
    from escapes.cli.terminal import console, plain
    from escapes.verify.trace import trace

    traced = trace(clone, list(revisions), snapshot, execute=execute, cache=cache)
    if as_json:
        click.echo(json.dumps([it.model_dump(mode="json", exclude={"escaped"}) for it in traced], indent=2))
    else:
        console.print(plain("\n\n".join(_describe(evidence, cache) for evidence in traced)))


def _describe(evidence: "Evidence", cache: Path | None) -> str:
    introduced = evidence.introduced_at and f"{evidence.introduced_sha} on {evidence.introduced_at:%Y-%m-%d}"
    live = {True: "yes", False: "no", None: "can't tell"}[evidence.snapshot.live]
    rows = [
        ("fix", evidence.fix_sha),
        ("pre-fix", evidence.pre_fix_sha),
        ("introduced", introduced or "can't tell"),
        *(("site", f"{it.path}:{it.lines[0]}-{it.lines[1]} {it.symbol or ''}") for it in evidence.sites),
        *(("test", path) for path in evidence.tests),
        ("live", f"{live} ({evidence.snapshot.basis}): {evidence.snapshot.why}"),
    ]
    if evidence.proof:
        rows.append(("executable", f"{'yes' if evidence.executable else 'no'}: {evidence.proof.summary}"))
        if evidence.proof.logs:
            rows.append(("logs", str(cache / evidence.proof.logs) if cache else "not kept: give --cache DIR"))
    return "\n".join(f"{name:<11} {value}".rstrip() for name, value in rows)
