import click


@click.command("doctor")
def command() -> None:
    """Say what this machine lacks, and how to get it.

    Exits 1 if git or a working sandbox is missing. The rest matter only to some products and arms.
    """
    from escapes.sandbox.doctor import examine

    checks = examine()
    for check in checks:
        state, colour = (
            ("missing", "red" if check.is_essential else "yellow") if check.remedy else ("ok", "green")
        )
        click.echo(f"{click.style(f'{state:<8}', fg=colour)} {check.name:<13} for {check.needed_for}")
        if check.remedy:
            click.echo(click.wrap_text(check.remedy, 110, initial_indent=" " * 9, subsequent_indent=" " * 9))
    if any(check.remedy and check.is_essential for check in checks):
        raise SystemExit(1)
