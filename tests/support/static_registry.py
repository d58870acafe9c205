"""A package registry on loopback that serves what a test puts in it."""

import io
import tarfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class StaticRegistry(ThreadingHTTPServer):
    def __init__(self, authorization=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.authorization, self.files, self.requests = authorization, {}, []


def tarball(folder, files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{folder}/{path}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        registry, path = self.server, unquote(self.path)
        registry.requests.append(path)
        if registry.authorization and self.headers["authorization"] != registry.authorization:
            return self.send_error(401)
        if (body := registry.files.get(path)) is None:
            return self.send_error(404)
        is_text = isinstance(body, str)
        self.send_response(200)
        self.send_header("content-type", "application/json" if is_text else "application/octet-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode() if is_text else body)
        return None
