# Each `with_` function takes `locked`, or the instant as of which to resolve what no lock file settles.

here=$(dirname "${BASH_SOURCE[0]}")
tools=/deps/node
printf '%s\n' "$SCOPED_REGISTRIES" >~/.npmrc
unset npm_config_before
node "$here/relocate.cjs" package-lock.json npm-shrinkwrap.json yarn.lock

# program PACKAGE NAME SETTINGS: the settings keep it from fetching another version of itself, offline too.
program() {
  npm install --silent --ignore-scripts --no-package-lock --prefix "$tools" "$1"
  mkdir -p "$tools/bin"
  printf '#!/bin/sh\n%s exec %s "$@"\n' "$3" "$tools/node_modules/.bin/$2" >"$tools/bin/$2"
  chmod +x "$tools/bin/$2"
}

with_npm() {
  if [ "$1" = locked ]; then
    npm ci --ignore-scripts --force --loglevel error || npm ci --ignore-scripts --legacy-peer-deps --loglevel error
  else
    npm install --ignore-scripts --force --loglevel error --before "$1"
  fi
}

with_pnpm() {
  program "pnpm@$1" pnpm "npm_config_manage_package_manager_versions=false \
npm_config_package_manager_strict=false npm_config_verify_deps_before_run=false"
  local how=(--frozen-lockfile)
  if [ "$2" != locked ]; then
    [ "$1" -ge 10 ] || { echo "Before version 10, pnpm can't resolve as of a date"; return 1; }
    how=(--no-frozen-lockfile "--config.minimum-release-age=$((($(date +%s) - $(date -d "$2" +%s)) / 60))")
    [ -e pnpm-workspace.yaml ] ||
      node -p 'const { workspaces = [] } = require("./package.json");
        JSON.stringify({ packages: workspaces.packages ?? workspaces })' >pnpm-workspace.yaml
  fi
  pnpm install --ignore-scripts --reporter append-only --package-import-method copy --store-dir ~/store \
    --config.strict-peer-dependencies=false --config.engine-strict=false "${how[@]}"
}

with_yarn() {
  program yarn@1 yarn "YARN_IGNORE_PATH=1 SKIP_YARN_COREPACK_CHECK=1"
  if [ "$1" = locked ]; then
    yarn install --frozen-lockfile --ignore-scripts --ignore-engines --non-interactive --no-progress
  else
    with_npm "$1" # which takes from yarn.lock what it can
  fi
}

with_berry() {
  [ "$2" = locked ] || { echo "Yarn can't resolve as of a date"; return 1; }
  program "@yarnpkg/cli-dist@$1" yarn "YARN_IGNORE_PATH=1 YARN_NODE_LINKER=node-modules YARN_ENABLE_TELEMETRY=0"
  cp yarn.lock ~/yarn.lock
  env -u YARN_REGISTRY YARN_HTTPS_PROXY="$https_proxy" YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 \
    YARN_ENABLE_GLOBAL_CACHE=1 YARN_CHECKSUM_BEHAVIOR=update yarn install --mode skip-build
  # Its own check would refuse a lock for as little as a script that we left out.
  ! grep -h '^  resolution: .*@npm:' yarn.lock | grep -v '@patch:' | grep -vxFf ~/yarn.lock
}

finish() {
  if [ -d patches ] && [ -x node_modules/.bin/patch-package ]; then node_modules/.bin/patch-package; fi
  node "$here/scripts.cjs"
}
