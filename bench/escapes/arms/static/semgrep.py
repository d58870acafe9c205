"""Any language, with Semgrep and the user's own rules."""

import json
from collections.abc import Set
from pathlib import Path

from escapes.arms.programs import TOOLS, Program, on_path
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.static.analyser import Analyser, hit
from escapes.errors import InputError
from escapes.records.findings import Finding
from escapes.sandbox.sandbox import Mount
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import CONFIG_FILE, Workspace

_MOST_RULE_BYTES = 50_000_000


def semgrep(workspace: Workspace, rules: list[str]) -> Analyser:
    files = list(dict.fromkeys(file for path in rules for file in _rule_files(workspace, path)))
    if sum(file.stat().st_size for file in files) > _MOST_RULE_BYTES:
        raise InputError(f"{CONFIG_FILE}: `semgrep_rules` is over {_MOST_RULE_BYTES // 10**6} MB: name fewer")
    return Analyser(
        name="semgrep",
        suffixes=("",),
        find=_find,
        remedy="pipx install semgrep",
        arguments="scan --experimental --config /tmp/config --json --metrics off --disable-version-check "
        "--disable-nosem --no-git-ignore --no-rewrite-rule-ids --max-target-bytes 0 --quiet .",
        read=_read,
        config={f"{number}-{file.stem}.yml": read_user_text(file) for number, file in enumerate(files, 1)},
        prelude="touch .semgrepignore",  # or it has a list of its own
        exit_codes=(0,),
    )


def _rule_files(workspace: Workspace, written: str) -> list[Path]:
    path = workspace.resolve(written)
    found = [path] if path.is_file() else sorted(each for each in path.rglob("*") if _holds_rules(each, path))
    if not found:
        raise InputError(
            f"{CONFIG_FILE}: {written!r} in `semgrep_rules` holds no YAML file. "
            "Give a file or a folder: the sandbox can't reach Semgrep's registry."
        )
    return found


def _holds_rules(file: Path, folder: Path) -> bool:
    """A collection of rules also has hidden settings, and tests of its rules."""
    is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix in (".yml", ".yaml") and ".test" not in file.suffixes and not is_hidden


def _find() -> Program | None:
    """Its native engine, which needs none of the Python packages around it."""
    script = on_path("semgrep")
    engines = (
        script.parent.parent.glob("lib/python*/site-packages/semgrep/bin/semgrep-core") if script else ()
    )
    if not (engine := next(iter(engines), None)):
        return None
    command = f"exec -a osemgrep {TOOLS}/semgrep/semgrep-core"
    return Program(command, (Mount(engine.parent, f"{TOOLS}/semgrep"),), "--experimental --version")


def _read(output: str, files: Set[str]) -> list[Finding]:
    report = json.loads(output)
    if fatal := [each for each in report["errors"] if each["level"] == "error" and "path" not in each]:
        raise Unreadable(" ".join(fatal[0]["message"].split()))
    return [
        hit(each["check_id"], each["extra"]["message"], each["path"], each["start"]["line"])
        for each in report["results"]
    ] + [
        hit(None, each.get("message", ""), each["path"], None) for each in report["errors"] if "path" in each
    ]
