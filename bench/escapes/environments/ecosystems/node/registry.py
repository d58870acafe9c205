"""The registries that this user's own npm would use."""

import os
import re
from pathlib import Path

from escapes.environments.ecosystems.tools import answer
from escapes.environments.registries import Registries

_SETTING = re.compile(r"""^\s*([^#;\s=][^=\n]*?)\s*=\s*["']?(.*?)["']?\s*$""", re.M)


def connect(registries: Registries, cutoff: str) -> dict[str, str]:
    variables = {name.lower(): value for name, value in os.environ.items()}
    file = Path(variables.get("npm_config_userconfig") or Path.home() / ".npmrc")
    text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    settings = {key: os.path.expandvars(value) for key, value in _SETTING.findall(text)}

    def inside(url: str) -> str:
        url = url.rstrip("/") + "/"
        return registries.reach(url, _authorization(url, settings))

    chosen = variables.get("npm_config_registry") or settings.get("registry")
    if not (chosen := chosen or answer("npm", "config", "get", "registry")):
        return {}
    default = inside(chosen)
    scopes = [f"{key}={inside(url)}" for key, url in settings.items() if re.fullmatch(r"@.+:registry", key)]
    return {
        "npm_config_registry": default,
        "npm_config_before": cutoff,
        "YARN_REGISTRY": default,
        "YARN_NPM_REGISTRY_SERVER": default.rstrip("/"),
        "SCOPED_REGISTRIES": "\n".join(scopes),
    }


def _authorization(url: str, settings: dict[str, str]) -> str | None:
    """From the setting for the longest start of this address."""
    address = url.partition(":")[2]
    for key in sorted(settings, key=len, reverse=True):
        start, _, kind = key.rpartition(":")
        if (
            kind in ("_authToken", "_auth")
            and start.startswith("//")
            and address.startswith(start.rstrip("/") + "/")
        ):
            return f"{'Basic' if kind == '_auth' else 'Bearer'} {settings[key]}"
    return None
