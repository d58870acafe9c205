as_of() {
  if cargo generate-lockfile --help | grep -q -e --publish-time; then
    RUSTC_BOOTSTRAP=1 cargo generate-lockfile -Z unstable-options --publish-time "$1"
  else
    echo "This Cargo can't resolve as of a date, so the dependencies are today's"
  fi
  cargo fetch
}

# Compiles the dependencies. What fails here fails again in a test's log.
warm() {
  export CARGO_NET_OFFLINE=true
  [ ! -d /run/escapes/seed ] || cp -a --reflink=auto /run/escapes/seed target
  for targets in --tests ""; do
    cargo build --keep-going --message-format json-render-diagnostics $targets || true
  done | grep -v '"package_id":"\(path+\|[^"]*(path+\)' | grep -oE -e '-[0-9a-f]{16}\b' | sort -u >~/used
  # Neither the product's empty crates stay, nor what only the seed's commit needed.
  mkdir -p target/debug/{.fingerprint,build,deps}
  find target/debug -maxdepth 1 -type f -delete
  find target/debug/{.fingerprint,build,deps} -mindepth 1 -maxdepth 1 | grep -vFf ~/used | xargs -rd '\n' rm -rf
  mv target /deps/rust/target
  cp Cargo.lock /deps/rust/Cargo.lock
}
