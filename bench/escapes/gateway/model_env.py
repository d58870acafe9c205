"""The one source of keys and upstream URLs. The ambient environment is never read."""

import io
import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

from escapes.errors import InputError
from escapes.workspace.files import read_user_text

Vendor = Literal["ANTHROPIC", "OPENAI"]

_USUAL_URLS: dict[Vendor, str] = {
    "ANTHROPIC": "https://api.anthropic.com",
    "OPENAI": "https://api.openai.com/v1",
}
_NAMES = [f"{vendor}_{part}" for vendor in _USUAL_URLS for part in ("API_KEY", "BASE_URL")] + ["HTTPS_PROXY"]
# A shorter key is a local server's placeholder, such as "none", and hiding it would garble replies.
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class Upstream:
    url: str
    """Up to and with the version, such as `/v1`."""
    key: str = field(repr=False)
    proxy: str | None = field(default=None, repr=False)

    def redact(self, content: bytes) -> bytes:
        return content.replace(self.key.encode(), b"[key]") if len(self.key) >= _SHORTEST_SECRET else content


def read_model_env(path: Path) -> dict[Vendor, Upstream]:
    """The upstream of each vendor that has a key. No message quotes a value."""
    values = _values(path)
    upstreams = {}
    for vendor, usual in _USUAL_URLS.items():
        url = values.get(f"{vendor}_BASE_URL", usual).rstrip("/")
        if vendor == "ANTHROPIC":
            url = url.removesuffix("/v1") + "/v1"
        elif not urlsplit(url).path:
            url += "/v1"
        if key := values.get(f"{vendor}_API_KEY"):
            proxy = values.get("HTTPS_PROXY") if url.startswith("https:") else None
            upstreams[vendor] = Upstream(url, key, proxy)
    return upstreams


def _values(path: Path) -> dict[str, str]:
    values: dict[str, str] = {}
    for line in parse_stream(io.StringIO(read_user_text(path))):
        text = line.original.string
        number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        name, value = line.key or "", (line.value or "").strip()
        if line.error or (name and line.value is None):
            problem = "write it as NAME=value"
        elif name not in _NAMES:  # the file may serve other programs too
            problem = f"unknown name; use {', '.join(_NAMES)}" if _is_misspelt(name.upper()) else ""
        elif values.get(name, value) != value:
            problem = f"{name} is set twice: keep one"
        else:
            problem = _problem_with(name, value) if value else ""
        if problem:
            raise InputError(f"{path}, line {number}: {problem}")
        if value:
            values[name] = value
    return values


def _is_misspelt(name: str) -> bool:
    """Were a misspelt URL passed over, the key and the code would go to the vendor's own server."""
    is_address = re.fullmatch(r"(ANTHROPIC|OPENAI)\w*(URL|BASE|HOST|ENDPOINT)", name)
    return bool(is_address or get_close_matches(name, _NAMES[:-1], n=1, cutoff=0.85))


def _problem_with(name: str, value: str) -> str:
    if value.startswith("$") or "${" in value:
        return f"{name} names a variable, and the environment is never read: write the value itself"
    if not re.fullmatch(r"[!-~]+", value):
        return f"{name} holds a space or a character that is not ASCII: paste it again"
    if name.endswith("_KEY"):
        return ""
    try:
        url = urlsplit(value)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError
    except ValueError:
        return f"{name} is not a URL: write it as https://host/path"
    if name.endswith("_URL") and ("@" in url.netloc or url.query or url.fragment):
        return f"{name} appears in messages, so it may hold no password or query: remove that part"
    return ""
