"""Who we are to GitHub. A token lives in memory only."""

import os
import re
from collections.abc import Callable

from escapes.errors import EscapesError, InputError
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import CONFIG_FILE, Workspace

Token = Callable[[], str]
"""Asked before each request, since an App's token lasts an hour."""


def credentials(workspace: Workspace) -> Token | None:
    settings = workspace.config.github
    if settings.app_id and settings.installation_id and settings.private_key_file:
        key = read_user_text(workspace.resolve(settings.private_key_file))
        if "PRIVATE KEY" not in key:
            raise InputError(f"{settings.private_key_file} holds no private key: name the App's .pem file")
        return _app_token(settings.api_url, settings.app_id, settings.installation_id, key)
    if settings.app_id or settings.installation_id or settings.private_key_file:
        raise InputError(f"{CONFIG_FILE}: [github] needs all of app_id, installation_id and private_key_file")
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("GITHUB_TOKEN holds a space or a character that no token has: copy it again")
    return (lambda: token) if token else None


def _app_token(api_url: str, app_id: int, installation_id: int, key: str) -> Token:
    from github import Auth, Github  # Slow to import, and most runs have no need of it.

    auth = Auth.AppAuth(app_id, key).get_installation_auth(installation_id)
    Github(auth=auth, base_url=api_url.rstrip("/"), retry=None)  # Tells `auth` where to ask.

    def token() -> str:
        try:
            return auth.token
        except Exception as error:  # From PyGithub, requests or PyJWT, which share no base.
            raise EscapesError(
                f"Can't sign in as GitHub App {app_id}: {error}. Check [github] in {CONFIG_FILE}"
            ) from None

    return token
