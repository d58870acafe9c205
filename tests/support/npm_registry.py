"""An npm registry on loopback, with dated releases, behind a token."""

import base64
import hashlib
import json

from support.static_registry import StaticRegistry, tarball

TOKEN = "made-up-token"


class NpmRegistry(StaticRegistry):
    def __init__(self):
        super().__init__(f"Bearer {TOKEN}")
        self.npmrc = f"registry={self.origin}/npm\n{self.origin.removeprefix('http:')}/:_authToken={TOKEN}\n"

    def release(self, name, version, day, files=None, **fields):
        manifest = {"name": name, "version": version, **fields}
        files = {"index.js": f"module.exports = {version!r}", **(files or {})}
        content = tarball("package", files | {"package.json": json.dumps(manifest)})
        path = f"/npm/{name}/-/{name}-{version}.tgz"
        self.files[path] = content
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        page = json.loads(self.files.get(f"/npm/{name}", '{"versions": {}, "time": {}}'))
        page["versions"][version] = manifest | {
            "dist": {"tarball": self.origin + path, "integrity": integrity}
        }
        page["time"][version] = f"{day}T00:00:00.000Z"
        self.files[f"/npm/{name}"] = json.dumps(page | {"name": name, "dist-tags": {"latest": version}})
        return integrity
