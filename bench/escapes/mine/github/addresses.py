"""Where GitHub's other services are, given its REST API's address."""

from urllib.parse import urlsplit

from escapes.errors import InputError


def web_url(api_url: str) -> str:
    """The API is at `api.HOST` in GitHub's cloud, and at `HOST/api/v3` on Enterprise Server."""
    parts = urlsplit(_root(api_url))
    return f"{parts.scheme}://{parts.netloc if parts.path else parts.netloc.removeprefix('api.')}"


def graphql_url(api_url: str) -> str:
    return f"{_root(api_url)}/graphql"


def _root(api_url: str) -> str:
    parts = urlsplit(api_url.strip())
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise InputError(f"[github] api_url is {api_url!r}: write it as https://HOST/api/v3")
    path = parts.path.rstrip("/").removesuffix("/graphql").removesuffix("/v3")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"
