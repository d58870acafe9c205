// Points the tarballs of these lock files at the user's registries, whichever their author used.
const fs = require("node:fs");

const TARBALL = /"https?:\/\/[^"\s]*?\/((?:(@[^/"]+)(?:\/|%2[fF]))?[^/"@]+\/-\/[^"\s]+)"/g;
const scopes = new Map(process.env.SCOPED_REGISTRIES.split("\n").map((line) => line.split(":registry=")));

for (const lock of process.argv.slice(2).filter((path) => fs.existsSync(path))) {
  const moved = (_, path, scope) => `"${scopes.get(scope) ?? process.env.npm_config_registry}${path}"`;
  fs.writeFileSync(lock, fs.readFileSync(lock, "utf8").replace(TARBALL, moved));
}
