"""What a file is for, and what it is written in, judging by its path."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

Role = Literal["source", "test", "other"]

# Named as GitHub names them.
_SUFFIXES = {
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cu cuh",
    "Clojure": "clj cljs cljc",
    "CoffeeScript": "coffee",
    "Cython": "pyx pxd pxi",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Erlang": "erl hrl",
    "Fortran": "f f90 f95",
    "Go": "go",
    "Groovy": "groovy",
    "Haskell": "hs",
    "Java": "java",
    "JavaScript": "js jsx mjs cjs",
    "Julia": "jl",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "Objective-C": "m mm",
    "OCaml": "ml mli",
    "Perl": "pl pm",
    "PHP": "php",
    "PowerShell": "ps1 psm1",
    "Python": "py pyi pyw",
    "R": "r",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "Shell": "sh bash zsh",
    "SQL": "sql",
    "Svelte": "svelte",
    "Swift": "swift",
    "TypeScript": "ts tsx mts cts",
    "Vim Script": "vim",
    "Vue": "vue",
    "Zig": "zig",
}
_LANGUAGES = {f".{suffix}": name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|third[-_]?party|3rd[-_]?party|node_modules)/", re.I)
_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|__(tests|mocks|snapshots|fixtures)__|test[-_]?(data|suites?|cases|fixtures)|e2e|cypress"
    r"|unittests?|[\w.-]+[-_.]tests|(unit|integration|functional|regression|system)[-_]?tests?)/"
    r"|^(specs?|t|testing|fixtures)/",
    re.I,
)
_TEST_FILE = re.compile(
    r"(^|/)(test[-_][^/]*|conftest\.py|tests?\.(rs|[cm]?[jt]s)|tests\.py)$"
    r"|^((bin|tools|scripts?)/)?((run[-_]?(all[-_]?)?tests?|test[-_]?runner)(\.\w+)?|test\.(py|sh|bat))$"
    r"|[-_.](tests?|unittest)\.\w+$|[_.]spec\.(rb|lua|cr|coffee|[cm]?[jt]sx?)$|\.snap$"
    r"|[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$"
)
# Deeper down, a folder of such a name is often a part of the product: a command, or a Java package.
_OTHER_FOLDER = re.compile(
    r"^((packages|crates|modules)/[^/]+/)?"
    r"(docs?|documentation|man|website|_?examples?|samples?|demos?|benchmarks?|benches|ci"
    r"|news|changes|change(log|s)(\.d)?|changelogs|release-?notes)/"
    r"|(^|/)(\.[^/]+|newsfragments)/",
    re.I,
)
_OTHER_FILE = re.compile(
    r"\..*|(readme|change(s|log)|history|news|authors|contributors|contributing|licen[cs]e|copying|notice"
    r"|thanks|todo|codeowners|maintainers|version)([-_]\w+)?(\.(txt|html))?"
    r"|.*\.(md|mdx|markdown|rst|adoc|asciidoc|rdoc|pod|[1-9]|lock|lockb|min\.js|min\.css|map"
    r"|png|jpe?g|gif|ico|pdf)"
    r"|.*[-.]lock\.(json|yaml)|npm-shrinkwrap\.json|go\.(work\.)?sum|.*requirements.*\.(txt|in)"
    r"|(appveyor|azure-pipelines|codecov|mkdocs)\.ya?ml|jenkinsfile|(tox|pytest|mypy)\.ini|noxfile\.py"
    r"|(jest|vitest|karma|eslint|prettier|playwright)\.conf(ig)?\.\w+",
    re.I,
)
# At the top of a repository these describe the project and its dependencies.
_MANIFEST = re.compile(
    r"((packages|crates|modules)/[^/]+/)?"
    r"([^/]+\.txt|package\.json|tsconfig[^/]*\.json|composer\.json|pyproject\.toml|setup\.(cfg|py)|manifest\.in"
    r"|cargo\.toml|go\.mod|gemfile|[^/]+\.gemspec|pom\.xml|[^/]+\.gradle(\.kts)?|makefile|dockerfile"
    r"|(flake|shell|default)\.nix|justfile|rakefile|vagrantfile|(gulp|grunt)file\.\w+)",
    re.I,
)


@lru_cache(maxsize=4096)
def language(path: str) -> str | None:
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower())


def role(path: str) -> Role:
    """Whatever is not known to be something else is source: products come in every language."""
    if _VENDORED.search(path):
        return "other"
    if _TEST_FOLDER.search(path):
        return "test"
    if _OTHER_FOLDER.search(path) or _MANIFEST.fullmatch(path):
        return "other"
    name = PurePosixPath(path).name
    if _OTHER_FILE.fullmatch(name):
        return "other"
    return "test" if _TEST_FILE.search(path) else "source"
