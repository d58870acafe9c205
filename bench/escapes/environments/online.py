"""Running one command with the package registries in reach."""

import os
import re
import ssl
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import certifi

from escapes.environments.proxy import serving
from escapes.environments.recipe import Recipe
from escapes.environments.registries import PROXY_PORT, Registries
from escapes.environments.store import Log
from escapes.sandbox.sandbox import Mount, Sandbox

_AUTHORITIES = "/run/escapes/authorities.pem"
_BUNDLE_VARIABLES = (
    "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS",
    "CARGO_HTTP_CAINFO",
)  # fmt: skip
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def run_online(sandbox: Sandbox, recipes: Sequence[Recipe], command: str, log: Log) -> None:
    registries = Registries()
    env = {**sandbox.env, **dict.fromkeys(_BUNDLE_VARIABLES, _AUTHORITIES)}
    for name, value in {"http_proxy": None, "https_proxy": None, "no_proxy": "127.0.0.1,localhost"}.items():
        env[name] = env[name.upper()] = value or f"http://127.0.0.1:{PROXY_PORT}"
    for recipe in recipes:
        added = recipe.connect(registries)
        env |= {**added, "PATH": ":".join(filter(None, [added.get("PATH"), env.get("PATH")]))}
    # Not in the cache, since the path of a unix socket must be short.
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "proxy"), registries) as proxy:
        authorities = Path(folder, "authorities.pem")
        authorities.write_bytes(_authorities())
        mounts = [Mount(authorities, _AUTHORITIES), *(m for recipe in recipes for m in recipe.install_mounts)]
        ports = dict.fromkeys([PROXY_PORT, *registries.relays], Path(folder, "proxy"))
        outcome = replace(sandbox, env=env, mounts=(*sandbox.mounts, *mounts), ports=ports).run(command)
    if proxy.refused:
        log.write(f"Refused, as not a package registry: {', '.join(map(ascii, sorted(proxy.refused)))}")
    log.check(command, outcome, passing=proxy.troubled)


def _authorities() -> bytes:
    """Every authority that the user's clients trust, but no private key that shares a file with one."""
    files = {certifi.where(), ssl.get_default_verify_paths().cafile, *map(os.environ.get, _BUNDLE_VARIABLES)}
    bundles = [Path(file).read_bytes() for file in files if file and Path(file).is_file()]
    return b"\n".join(sorted({found for bundle in bundles for found in _CERTIFICATE.findall(bundle)})) + b"\n"
