// evict.cjs NAMES FOLDER...: removes released copies of the product, so that the tree under test answers.
const fs = require("node:fs");
const path = require("node:path");
const installed = require("./installed.cjs");

const [names, ...folders] = process.argv.slice(2);
const own = new Set(JSON.parse(names));

for (const modules of folders) {
  for (const { folder, manifest } of [...installed(modules)]) {
    // pnpm keeps its copies of local folders under names that start so.
    if (own.has(manifest.name) && !/[/@]file\+/.test(folder)) fs.rmSync(folder, { recursive: true });
  }
  // Tools expect to write to these, and the folder will be read-only.
  fs.mkdirSync(modules, { recursive: true });
  for (const name of [".cache", ".tmp", ".vite", ".vite-temp", ".vitest"]) {
    fs.rmSync(path.join(modules, name), { recursive: true, force: true });
    fs.symlinkSync("/tmp", path.join(modules, name));
  }
}
