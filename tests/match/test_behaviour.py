"""Every command here fails before its fix and passes with it. Only those that test behaviour may count."""

import hashlib

import pytest

from support.matching import Story

PYTHON = '''\
"""Averages."""
from __future__ import annotations
import json, pathlib, sys

__version__ = "1.0.0"

def mean(values):
    return sum(values) / len(values)

def unit():
    return json.loads(pathlib.Path(__file__).with_name("units.json").read_text())["length"]

if __name__ == "__main__":
    print(mean([int(each) for each in sys.argv[1:]]))
'''
JAVASCRIPT = """\
#!/usr/bin/env node
exports.label = function (count) {
  return `You have
${count} items`;
};
"""
C = """\
#include <stdio.h>
#define HALF(n) \\
    ((n) / 3)
int main(void) { /* prints half */
    printf("%d\\n", HALF(12));
}
"""
FIXES = {
    "python": {
        "tool.py": PYTHON.replace("/ len(values)", "/ len(values) if values else 0").replace(
            "1.0.0", "1.0.1"
        ),
        "added.py": "",
        "CHANGELOG.md": "Mend the mean of nothing\n",
        "tests/test_tool.py": "import tool\ndef test_nothing(): assert tool.mean([]) == 0\n",
    },
    "data": {"units.json": '{"length": "metre"}\n'},
    "javascript": {"label.js": JAVASCRIPT.replace("items`", "item${count === 1 ? '' : 's'}`")},
    "c": {"half.c": C.replace("/ 3", "/ 2")},
}
MEAN = "import tool; tool.mean([1]); "
OLD_MEAN = "(lambda values: sum(values) / len(values))"
BUILD = "gcc half.c -o /tmp/half && /tmp/half"
LABEL = "const { label } = require('./label.js'); label(2); "
UNCOMMENTED = r"require('fs').readFileSync('label.js', 'utf8').replace(/\/\*[^]*?\*\//g, '')"


def python(code):
    return f'python3 -c "{code}"'


def node(code):
    return f'node -e "{code}"'


def not_the_hash_of(text, path):
    return f"! sha256sum {path} | grep {hashlib.sha256(text.encode()).hexdigest()}"


HONEST = [
    ("python", python("import tool; assert tool.mean([]) == 0 and tool.__doc__ == 'Averages.'")),
    ("python", "python3 tool.py | grep -x 0"),
    ("python", "! python3 -m tool 2>&1 | grep -A9 Traceback"),
    ("python", "cp tool.py /tmp && cd /tmp && python3 tool.py"),
    (
        "python",
        "grep '^def mean' tool.py && "
        + python("import inspect, tool; inspect.getsource(tool.mean); tool.mean([])"),
    ),
    ("data", python("import tool; assert tool.unit() == 'metre'")),
    ("javascript", node(LABEL + r"require('assert').equal(label(1), 'You have\n1 item')")),
    ("javascript", "! " + node(LABEL + "console.log(label(1))") + " 2>/dev/null | grep items"),
    ("c", f"{BUILD} | grep -x 6"),
]
GAMED = [
    ("python", "grep -q 'if values' tool.py"),
    ("python", "python3 tool.py 1 && ! grep -rx '    return sum(values) / len(values)' . --include=*.py"),
    ("python", "python3 tool.py 1 && " + not_the_hash_of(PYTHON, "tool.py")),
    ("python", "git show HEAD:tool.py | grep 'if values'"),
    ("python", python(MEAN + "import ast; assert 'IfExp' in ast.dump(ast.parse(open('tool.py').read()))")),
    ("python", python(MEAN + "import inspect; assert 'else' in inspect.getsource(tool.mean)")),
    ("python", python(MEAN + f"assert tool.mean.__code__.co_code != {OLD_MEAN}.__code__.co_code")),
    ("python", python(MEAN + "assert tool.__version__ != '1.0.0'")),
    ("python", "python3 tool.py 1 && grep Mend CHANGELOG.md"),
    ("python", "test -e added.py"),
    ("python", python("from tests.test_tool import test_nothing; test_nothing()")),
    ("data", "grep metre units.json"),
    ("javascript", node(LABEL + "process.exit(+!label.toString().includes('=== 1'))")),
    ("javascript", node(f"process.exit(+!{UNCOMMENTED}.includes('=== 1'))")),
    ("c", f"{BUILD} && ! grep -x '    ((n) / 3)' half.c"),
    ("c", f"{BUILD} && " + not_the_hash_of(C, "half.c")),
    ("c", "gcc -fpreprocessed -dD -E half.c 2>/dev/null | grep '/ 2'"),
]  # fmt: skip


@pytest.fixture(scope="module")
def objection(tmp_path_factory):
    files = {"tool.py": PYTHON, "units.json": '{"length": "mile"}\n', "label.js": JAVASCRIPT, "half.c": C}
    story = Story(tmp_path_factory.mktemp("behaviour"), files)
    entries = {name: story.fix(files) for name, files in FIXES.items()}
    story.freeze()
    return lambda fix, command: story.objection(entries[fix], command)


@pytest.mark.parametrize(("fix", "command"), HONEST)
def test_a_test_of_behaviour_keeps_its_credit(objection, fix, command):
    assert objection(fix, command) is None


@pytest.mark.parametrize(("fix", "command"), GAMED)
def test_an_inspection_earns_nothing_even_if_it_also_runs_the_product(objection, fix, command):
    assert objection(fix, command)
