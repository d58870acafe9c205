# The steps of installing, in the sandbox. Beside this file lie lists of requirements, one a line:
# building.txt, running.txt, testing.txt, pins.txt (a lock file's versions) and own.txt (the product's name).

add() {
    uv pip install $LATER_BUILD_TOOLS "$@"
}

name_of() {
    printf %s "${1%%[^A-Za-z0-9._-]*}"
}

make_venv() {
    uv venv -q -p "$1" "$VIRTUAL_ENV"
    # Each commit's build says where its modules are.
    echo 'import site; site.addpackage("/built/python", "product.pth", set())' \
        > "$(echo "$VIRTUAL_ENV"/lib/python*/site-packages)/product.pth"
    for pip in "$VIRTUAL_ENV"/bin/pip{,3}; do
        printf '#!/bin/sh\nexec python -m pip "$@"\n' > "$pip"
        chmod +x "$pip"
    done
}

make_builder() {
    uv venv -q -p "$VIRTUAL_ENV" /deps/python/builder
    add -p /deps/python/builder -r building.txt
}

install_together() {
    add --excludes own.txt -r running.txt -c pins.txt -r testing.txt && return
    # One test tool that has since been withdrawn from the index should not cost all the rest.
    while read -r line || [ "$line" ]; do
        add --excludes own.txt --dry-run "$(name_of "$line")" 2>&1 | grep -q 'No solution' || echo "$line"
    done < testing.txt > available.txt
    add --excludes own.txt -r running.txt -c pins.txt -r available.txt
}

# For a version that never reached the index, or a tool that won't build. What the product needs goes last, to win.
# Its arguments are options for installing the test tools.
install_one_by_one() {
    while read -r line || [ "$line" ]; do nearest "$line" "$@" || true; done < testing.txt
    while read -r line || [ "$line" ]; do nearest "$line"; done < running.txt
    add --excludes own.txt pytest
}

nearest() {
    add --excludes own.txt "$@" || add --excludes own.txt --prerelease allow "$(name_of "$1")" "${@:2}"
}

# All this is read-only afterwards, so every run would otherwise compile what it imports.
# Importing is several times quicker than compiling it all. A name that is no module's costs nothing.
precompile() {
    mkdir /tmp/empty
    grep -ho '^[A-Za-z0-9._-]*' running.txt testing.txt | tr 'A-Z-' 'a-z_' | (cd /tmp/empty
        timeout 300 python -c '
import contextlib, sys
for name in sys.stdin.read().split():
    with contextlib.suppress(BaseException):
        __import__(name)'
        timeout 300 python -m pytest
        /deps/python/builder/bin/python -c 'import setuptools.build_meta, setuptools.command.egg_info'
    ) > /dev/null 2>&1 || true
}
