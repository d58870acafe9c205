"""A Python package index on loopback, with dated releases of made-up packages, behind a password."""

import io
import json
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from escapes.environments.registries import basic

PASSWORD = "made-up-password"


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"http://reader:{PASSWORD}@127.0.0.1:{self.server_port}/simple"
        self.wheels, self.requests, self.is_down = {}, [], False
        for name in ("pip", "pytest", "setuptools", "wheel"):
            self.release(name, "1", "2020-01-01")

    def release(self, name, version, day, requires=()):
        info = f"{name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        files = {
            f"{name}.py": f"VERSION = {version!r}\n",
            f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {line}\n" for line in requires),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)
        self.wheels[f"{name}-{version}-py3-none-any.whl"] = (f"{day}T00:00:00Z", content.getvalue())


@contextmanager
def running(server):
    with server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        index, name = self.server, self.path.strip("/").split("/")[-1]
        index.requests.append(self.path)
        if index.is_down or self.headers["authorization"] != basic("reader", PASSWORD):
            return self.send_error(501 if index.is_down else 401)
        if name in index.wheels:
            return self._send("application/zip", index.wheels[name][1])
        files = [
            {"filename": file, "url": f"{index.origin}/files/{file}", "hashes": {}, "upload-time": uploaded}
            for file, (uploaded, _) in index.wheels.items()
            if file.startswith(f"{name}-")
        ]
        if not files:
            return self.send_error(404)
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
        return self._send("application/vnd.pypi.simple.v1+json", json.dumps(page).encode())

    do_HEAD = do_GET

    def _send(self, kind, body):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
