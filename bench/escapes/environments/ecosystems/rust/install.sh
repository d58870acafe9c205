mkdir -p "$CARGO_HOME"
if [ -n "$CARGO_MIRROR" ]; then
  printf '[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "%s"\n' "$CARGO_MIRROR" \
    >"$CARGO_HOME/config.toml"
fi

as_of() {
  if cargo generate-lockfile --help | grep -q -e --publish-time; then
    RUSTC_BOOTSTRAP=1 cargo generate-lockfile -Z unstable-options --publish-time "$1"
  else
    echo "This Cargo can't resolve as of a date, so the dependencies are today's"
  fi
  cargo fetch
}

# warm CRATE...: compiles all but these, which are the product's own. What fails here fails again in a test's log.
warm() {
  export CARGO_NET_OFFLINE=true
  cargo build --keep-going --tests || true
  cargo build --keep-going || true
  mkdir -p target/debug
  find target/debug -maxdepth 1 -type f -delete
  for crate in "$@"; do
    rm -rf target/debug/{.fingerprint,build}/"$crate"-????????????????
  done
  mv target /deps/rust/target
  cp Cargo.lock /deps/rust/Cargo.lock
}
