"""The package indexes that this user's own clients would use."""

import configparser
import functools
import logging
import netrc
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import httpx
from uv import find_uv_bin

from escapes.environments.ecosystems.python.inside.source import toml
from escapes.environments.registries import Registries, basic
from escapes.errors import MissingTool

log = logging.getLogger(__name__)

_SIMPLE = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_LINK = re.compile(r'(?:"url":\s*|href=)"([^"]+\.whl)[#"]')


def connect(registries: Registries, cutoff: str) -> dict[str, str]:
    default, extras = _configured()
    inside = [registries.reach(url, _login(url)) for url in (default, *extras)]
    dated = True
    for url in (default, *extras):
        with suppress(httpx.HTTPError):  # The installation will say what is wrong.
            page = _sample_page(url)
            dated &= url != default or "upload-time" in page
            for link in {urljoin(urljoin(url, link), "/") for link in _LINK.findall(page)}:
                if link.startswith("https:") and urlsplit(link).hostname != urlsplit(url).hostname:
                    registries.reach(link)
    env = {"UV_DEFAULT_INDEX": inside[0], "UV_INDEX": " ".join(inside[1:]), "PIP_INDEX_URL": inside[0]}
    if not dated:  # uv would refuse its every file
        log.warning("%s gives no upload times, so its newest releases are used", urlsplit(default).hostname)
        return env
    return env | {"UV_EXCLUDE_NEWER": cutoff}


def _configured() -> tuple[str, list[str]]:
    """From the variables, then the files, of uv and of pip."""
    variables = os.environ.get
    defaults = [variables(name) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")]
    extras = [variables(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL")]
    settings = Path(variables("XDG_CONFIG_HOME") or Path.home() / ".config")
    for path in (Path(variables("UV_CONFIG_FILE") or settings / "uv/uv.toml"), Path("/etc/uv/uv.toml")):
        table = toml(path.read_text("utf-8-sig")) if path.is_file() else {}
        for index in table.get("index", ()):
            (defaults if index.get("default") else extras).append(index.get("url", ""))
        defaults.append(table.get("index-url"))
        extras += table.get("extra-index-url", ())
    pip = configparser.ConfigParser(interpolation=None, strict=False)
    files = [Path("/etc/pip.conf"), Path.home() / ".pip/pip.conf", settings / "pip/pip.conf"]
    with suppress(configparser.Error):
        pip.read([*files, Path(variables("PIP_CONFIG_FILE", ""))], encoding="utf-8-sig")
    for section in ("install", "global"):
        defaults.append(pip.get(section, "index-url", fallback=None))
        extras.append(pip.get(section, "extra-index-url", fallback=""))
    default = next(iter(_urls(" ".join(filter(None, defaults)))), None) or _uv_default()
    return default, [url for url in dict.fromkeys(_urls(" ".join(extras))) if url != default]


def _urls(text: str) -> list[str]:
    return re.findall(r"https?://\S+", text)


@functools.cache
def _uv_default() -> str:
    usage = subprocess.run([find_uv_bin(), "pip", "install", "--help"], capture_output=True, text=True).stdout
    if not (found := re.search(r"--default-index\b.*?(https://[^\s>)]+)", usage, re.DOTALL)):
        raise MissingTool("uv does not say which package index it uses: set UV_DEFAULT_INDEX")
    return found[1]


def _login(url: str) -> str | None:
    with suppress(OSError, netrc.NetrcParseError):
        login = netrc.netrc(os.environ.get("NETRC")).hosts.get(urlsplit(url).hostname or "")
        if login and not urlsplit(url).username:
            return basic(login[0], login[2])
    return None


@functools.cache
def _sample_page(index: str) -> str:
    """One project's page shows where the index keeps its files, and whether it dates them."""
    headers = {"accept": _SIMPLE} | ({"authorization": login} if (login := _login(index)) else {})
    answer = httpx.get(f"{index.rstrip('/')}/pip/", headers=headers, follow_redirects=True, timeout=30)
    return answer.raise_for_status().text
