const fs = require("node:fs");
const path = require("node:path");

const folders = (parent) =>
  (fs.existsSync(parent) ? fs.readdirSync(parent, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .map((entry) => path.join(parent, entry.name));

// Each package under a node_modules, innermost first. Links are not followed.
module.exports = function* installed(modules) {
  for (const folder of folders(modules)) {
    if (path.basename(folder).startsWith("@") || path.basename(folder) === ".pnpm") {
      yield* installed(folder);
      continue;
    }
    yield* installed(path.join(folder, "node_modules"));
    let manifest;
    try {
      manifest = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    } catch {
      continue;
    }
    yield { folder, manifest };
  }
};
