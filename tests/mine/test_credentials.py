import subprocess

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from escapes.errors import EscapesError, InputError
from escapes.mine.cloning import clone_product
from escapes.mine.github.addresses import graphql_url, web_url
from escapes.mine.stage import mine_product
from support.github_project import NAME
from support.github_server import TOKEN, Reply, StandIn


@pytest.fixture
def private(project):
    """The stand-in serves the history too, to those with a token."""
    project.issue(1)
    project.github.git_root = project.root / "served"
    project.history.git("clone", "--bare", ".", str(project.github.git_root / f"{NAME}.git"))
    return project


def test_the_token_clones_and_mines_but_is_never_stored_or_on_a_command_line(private, monkeypatch, caplog):
    commands, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: commands.append(command) or run(command, **options)
    )
    caplog.set_level("DEBUG")
    workspace = private.workspace(products=[{"repo": NAME}])
    assert clone_product(workspace, workspace.product(NAME)).resolve("HEAD") == private.history.repo.resolve(
        "HEAD"
    )
    assert len(mine_product(workspace, workspace.product(NAME)).issues) == 1
    stored = b"".join(file.read_bytes() for file in workspace.root.rglob("*") if file.is_file())
    assert TOKEN not in f"{stored} {commands} {caplog.text}"


@pytest.mark.parametrize("redirected", [False, True])
def test_the_token_goes_to_no_other_host(private, redirected):
    with StandIn(git_root=private.github.git_root) as other:
        private.github.fault = lambda request: Reply(301, headers={"Location": other.url + request["path"]})
        url = f"{(private.github if redirected else other).url}/{NAME}.git"
        workspace = private.workspace(products=[{"repo": NAME, "clone": url}])
        with pytest.raises(EscapesError, match="Can't fetch"):
            clone_product(workspace, workspace.product(NAME))
    assert set(other.authorizations) == {""}


@pytest.mark.parametrize("token", ["", "two words"])
def test_a_usable_token_is_demanded_before_any_request(project, monkeypatch, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    with pytest.raises(InputError, match="GITHUB_TOKEN"):
        project.mine()
    assert project.github.queries == []


def test_an_app_signs_in_and_renews_its_token(private, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (key := private.root / "app.pem").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form))
    app = {"api_url": private.github.api_url, "app_id": 1, "installation_id": 2}
    with pytest.raises(InputError, match="private_key_file"):
        private.mine(github=app)
    app["private_key_file"] = str(key)
    assert len(private.mine(github=app).issues) == 1
    assert len(private.github.app_tokens) == len(private.github.queries) == 2
    for content, message in {"": "holds no private key", "A damaged PRIVATE KEY": "Can't sign in"}.items():
        key.write_text(content)
        with pytest.raises(EscapesError, match=message):
            private.mine(github=app)


@pytest.mark.parametrize(
    ("api", "web", "graphql"),
    [
        ("https://api.github.com", "https://github.com", "https://api.github.com/graphql"),
        ("https://API.github.com/graphql", "https://github.com", "https://api.github.com/graphql"),
        ("https://git.example.org/api/v3/", "https://git.example.org", "https://git.example.org/api/graphql"),
        ("https://api.example.org/api/v3", "https://api.example.org", "https://api.example.org/api/graphql"),
    ],
)
def test_the_other_addresses_follow_from_the_api_url(api, web, graphql):
    assert (web_url(api), graphql_url(api)) == (web, graphql)
