"""A stand-in for GitHub on loopback. It runs queries against GitHub's published schema."""

import base64
import json
import os
import subprocess
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import graphql

from support.github_graph import Graph, failure, load_dump

TOKEN = "made-up-token"
_SCHEMA = Path(__file__).parents[2] / ".tools/node_modules/@octokit/graphql-schema/schema.json"


@dataclass
class Reply:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


HANG_UP = Reply(status=0)


@cache
def _schema():
    published = json.loads(_SCHEMA.read_bytes())
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


@cache
def _checked(query):
    document = graphql.parse(query)
    return document, graphql.validate(_schema(), document)


class StandIn:
    """Use as a context manager, with `api_url` under [github] and TOKEN as GITHUB_TOKEN.

    `fault(request)` may return a Reply to send in place of the answer. `forbid(field, parent)` says which
    fields the token may not see. `git_root` holds `owner/name.git` folders, served as private repositories.
    """

    def __init__(self, graph=None, git_root=None):
        self.graph, self.git_root = graph, git_root
        self.fault = lambda request: None
        self.forbid = lambda field, parent: False
        self.queries = []
        self.authorizations = []
        self.app_tokens = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = f"{self.url}/api/v3"

    @classmethod
    def of_dump(cls, name, folder, repo=None):
        return cls(Graph(name, load_dump(folder, "issues"), load_dump(folder, "pulls"), repo))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, method, path, headers, body):
        authorization = headers.get("Authorization", "")
        self.authorizations.append(authorization)
        if ".git/" in path:
            return self.fault({"path": path}) or self._git(method, path, headers, body)
        if path.endswith("/access_tokens"):
            return self._app_token()
        if not path.startswith("/api/graphql"):
            return Reply(404, {"message": "Not Found"})
        request = json.loads(body)
        request |= {"path": path, "name": request["query"].split()[1].partition("(")[0]}
        self.queries.append(request)
        if authorization.removeprefix("Bearer ") not in (TOKEN, *self.app_tokens):
            return Reply(401, {"message": "Bad credentials"})
        return self.fault(request) or Reply(200, self.execute(request))

    def execute(self, request):
        document, errors = _checked(request["query"])
        if errors:
            return {"errors": [{"message": error.message} for error in errors]}
        result = graphql.execute_sync(
            _schema(),
            document,
            self.graph.root(),
            variable_values=request["variables"],
            field_resolver=self._resolve,
        )
        errors = [
            {"type": (error.extensions or {}).get("type"), "path": error.path, "message": error.message}
            for error in result.errors or []
        ]
        return {"data": result.data} | ({"errors": errors} if errors else {})

    def _resolve(self, parent, info, **arguments):
        if self.forbid(info.field_name, parent):
            raise failure("FORBIDDEN", "Resource not accessible by integration")
        value = parent[info.field_name]
        return value(info, **arguments) if callable(value) else value

    def _app_token(self):
        """It is about to expire, so that a client must renew it."""
        self.app_tokens.append(f"made-up-app-token-{len(self.app_tokens)}")
        expiry = datetime.now(UTC) + timedelta(seconds=5)
        return Reply(201, {"token": self.app_tokens[-1], "expires_at": f"{expiry:%Y-%m-%dT%H:%M:%SZ}"})

    def _git(self, method, path, headers, body):
        password = base64.b64decode(headers.get("Authorization", "").removeprefix("Basic ")).partition(b":")[
            2
        ]
        if password.decode() not in (TOKEN, *self.app_tokens):
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        path, _, query = path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(fields.pop("Status", "200")[:3]), content, fields)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.stand_in.reply(self.command, self.path, self.headers, body)
        if reply is HANG_UP:
            return
        content = json.dumps(reply.body) if isinstance(reply.body, dict | list) else reply.body
        content = content.encode() if isinstance(content, str) else content
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(content)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
