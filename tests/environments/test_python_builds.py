"""With the real setuptools, from this machine's package index."""

import sys

import pytest

from escapes.environments.ecosystems.python.inside.layout import needs_compiling
from escapes.environments.environment import EnvironmentFailed, prepare
from support.history import History

OURS = f"3.{sys.version_info.minor}"
MODULE = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", "%s"};
PyMODINIT_FUNC PyInit__core(void) { return PyModule_Create(&module); }
"""
SETUP = """from setuptools import Extension, setup
setup(name="gadget", version="1." + "2", packages=["gadget"], package_dir={"": "lib"}, %s)
"""
COMPILED = SETUP % 'ext_modules=[Extension("gadget._core", ["core.c"])]'


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def output(environment, code, commit=None):
    with environment.sandbox(commit) as sandbox:
        return sandbox.run(f"cd /tmp; python -c 'import gadget; print({code})'").output.strip()


def test_a_needed_extension_is_built_for_each_commit(tmp_path, cache):
    history = History(tmp_path)
    files = {"setup.py": COMPILED, "lib/gadget/__init__.py": "from . import _core\n"}
    first = history.commit(files | {"core.c": MODULE % "first"}, at="2025-06-02")
    second = history.commit({"core.c": MODULE % "second"})
    broken = history.commit({"core.c": "not C"})
    environment = prepare(history.repo, first, cache, python=OURS)
    assert output(environment, "gadget._core.__doc__") == "first"
    assert output(environment, "gadget._core.__doc__", second) == "second"
    with pytest.raises(EnvironmentFailed):
        output(environment, "1", broken)


def test_an_optional_extension_is_not_compiled(tmp_path, cache):
    history = History(tmp_path)
    fallback = "try:\n    from . import _core\nexcept ImportError:\n    _core = None\n"
    files = {"setup.py": COMPILED, "lib/gadget/__init__.py": fallback, "core.c": MODULE % "fast"}
    environment = prepare(history.repo, history.commit(files, at="2025-06-02"), cache, python=OURS)
    assert output(environment, "gadget._core, gadget.__file__") == "None /product/lib/gadget/__init__.py"


def test_what_only_setup_py_knows_is_found_by_running_it(tmp_path, cache):
    history = History(tmp_path)
    setup = 'open("lib/gadget/made.py", "w").write("X = 7")\n' + SETUP % 'install_requires=["s" + "ix"]'
    files = {
        "setup.py": setup,
        "lib/gadget/__init__.py": "import six, importlib.metadata as m\nfrom .made import X",
    }
    environment = prepare(history.repo, history.commit(files, at="2025-06-02"), cache, python=OURS)
    assert output(environment, 'gadget.X, gadget.m.version("gadget")') == "7 1.2"


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("from ._core import f", True),
        ("from pkg import _core", True),
        ("import pkg._core", True),
        ("import _pkg", True),
        ("try:\n    from . import _core\nexcept ImportError as e:\n    print(e)\n    raise\n", True),
        ("try:\n    from ._core import f\nexcept ImportError:\n    f = None\n", False),
        ("def f():\n    import pkg._core", False),
        ("import numpy\nfrom . import plain, NAME\nfrom .plain import (\n    anything,\n)", False),
        ('TEMPLATE = """\nfrom pkg.generated import x\n"""', False),
        ("from .plain.moves import x", False),
    ],
)
def test_only_an_import_with_no_fallback_calls_for_compiling(tmp_path, code, needed):
    (tmp_path / "pkg").mkdir()
    for name, text in {"__init__.py": "NAME = 1", "plain.py": "", "user.py": code}.items():
        (tmp_path / "pkg" / name).write_text(text)
    assert needs_compiling([tmp_path]) == needed
