// Runs the dependencies' install scripts. Many download a browser or the like, so none has to succeed.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const installed = require("./installed.cjs");

const env = { ...process.env, npm_config_nodedir: path.resolve(process.execPath, "../..") };

for (const { folder, manifest } of installed("node_modules")) {
  if (manifest.os && !String(manifest.os).match(/linux|!/)) continue;
  const commands = ["preinstall", "install", "postinstall"]
    .filter((name) => manifest.scripts?.[name])
    .map((name) => ["run", "--ignore-scripts", name]);
  if (!manifest.scripts?.install && fs.existsSync(path.join(folder, "binding.gyp"))) {
    commands.unshift(["exec", "--call", "node-gyp rebuild"]);
  }
  for (const command of commands) {
    const { status, stderr } = spawnSync("npm", command, { cwd: folder, env, timeout: 300_000 });
    if (status !== 0) console.log(`A script of ${folder} failed:\n${String(stderr).slice(-1000)}`);
  }
}
