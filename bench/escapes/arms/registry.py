"""From an arm's name to the arm."""

from pathlib import Path

from escapes.arms.arm import Arm
from escapes.arms.command import CommandArm
from escapes.arms.mounts import checked_mounts
from escapes.arms.prompt import Prompt
from escapes.arms.static.arm import StaticArm
from escapes.errors import InputError
from escapes.records.arm_settings import ArmSettings
from escapes.sandbox.sandbox import Limits
from escapes.workspace.layout import CONFIG_FILE, Workspace

BUILT_IN = ("static",)


def load_arm(workspace: Workspace, name: str, model_env: Path | None) -> Arm:
    settings = workspace.config.arms.get(name) or ArmSettings()
    limits = Limits(seconds=settings.time_limit_minutes * 60, memory_mb=settings.memory_mb)
    if name == "static":
        if unused := settings.model_fields_set & {"command", "mounts", "prompt", "all_findings"}:
            raise InputError(
                f"{CONFIG_FILE}: arms.static is built in and takes no `{min(unused)}`: "
                "remove that key, or give your own arm another name"
            )
        return StaticArm(limits)
    if not settings.command:
        configured = [other for other, table in workspace.config.arms.items() if table.command]
        raise InputError(
            f"No arm is named {name}: choose from {', '.join([*BUILT_IN, *configured])}, "
            f"or give [arms.{name}] a `command` in {CONFIG_FILE}"
        )
    mounts = checked_mounts(workspace, name, settings.mounts, model_env)
    prompt = Prompt.load(workspace, settings.prompt)
    return CommandArm(settings.command, mounts, prompt, limits, settings.all_findings)
