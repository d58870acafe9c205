"""JavaScript and TypeScript, with oxlint."""

import json
import re
import shutil
from pathlib import Path

from escapes.arms.static.analyser import TOOLS, Analyser, Installation
from escapes.sandbox.sandbox import Mount

# Code that throws, or can't do what it says, whenever it is reached.
_WRONG = {
    "eslint": """
        constructor-super for-direction getter-return no-class-assign no-compare-neg-zero no-const-assign
        no-constant-binary-expression no-dupe-class-members no-dupe-else-if no-dupe-keys no-duplicate-case
        no-empty-character-class no-import-assign no-invalid-regexp no-new-native-nonconstructor no-obj-calls
        no-this-before-super no-unassigned-vars no-unsafe-negation no-unsafe-optional-chaining use-isnan
        valid-typeof
    """,
    "oxc": """
        bad-array-method-on-arguments bad-char-at-comparison bad-comparison-sequence bad-match-all-arg
        bad-min-max-func bad-object-literal-comparison bad-replace-all-arg const-comparisons missing-throw
        number-arg-out-of-range uninvoked-array-callback
    """,
    "promise": "no-new-statics",
    "unicorn": "no-accessor-recursion no-invalid-fetch-options no-invalid-remove-event-listener",
}
# Code that often does not do what its author meant.
_SUSPECT = {
    "eslint": """
        array-callback-return no-async-promise-executor no-cond-assign no-constant-condition no-ex-assign
        no-fallthrough no-func-assign no-global-assign no-loss-of-precision no-misleading-character-class
        no-self-assign no-self-compare no-setter-return no-sparse-arrays no-unexpected-multiline
        no-unmodified-loop-condition no-unreachable no-unsafe-finally no-useless-backreference
    """,
    "oxc": "erasing-op misrefactored-assign-op only-used-in-recursion",
    "promise": "no-multiple-resolved valid-params",
    "typescript": "no-duplicate-enum-values no-misused-new no-non-null-asserted-optional-chain",
    "unicorn": "no-array-fill-with-reference-type no-await-in-promise-methods",
}
_SUPPRESSION = re.compile(rb"((?://|/\*)\s*(?:es|ox)lint)-(?=disable)")


def _rules(tier: dict[str, str], spelling: str) -> tuple[str, ...]:
    return tuple(spelling.format(plugin, rule) for plugin, rules in tier.items() for rule in rules.split())


def _find() -> Installation | None:
    if not (found := shutil.which("oxlint")):
        return None
    program = Path(found).resolve()
    # npm links to a script in the package; pnpm writes a script beside the packages.
    places = (program.parent.parent, program.parent.parent / "oxlint")
    if not (package := next((each.resolve() for each in places if (each / "dist/cli.js").exists()), None)):
        return Installation(program, f"{TOOLS}/oxlint", (Mount(program, f"{TOOLS}/oxlint"),))
    # The native code is a package of its own, beside this one unless it is inside it.
    mounts = [Mount(package, f"{TOOLS}/node_modules/oxlint")]
    for native in package.parent.glob("@oxlint/*"):
        mounts.append(Mount(native.resolve(), f"{TOOLS}/node_modules/@oxlint/{native.name}"))
    return Installation(program, f"{TOOLS}/node_modules/oxlint/bin/oxlint", tuple(mounts))


OXLINT = Analyser(
    name="oxlint",
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
    find=_find,
    remedy="npm install --global oxlint",
    arguments="--config /tmp/config.json --disable-nested-config --no-ignore --format sarif .",
    tiers=(_rules(_WRONG, "{}({})"), _rules(_SUSPECT, "{}({})")),
    config=json.dumps(
        {
            "plugins": sorted(_SUSPECT),
            "categories": {"correctness": "off"},
            "rules": dict.fromkeys(_rules(_WRONG, "{}/{}") + _rules(_SUSPECT, "{}/{}"), "warn"),
        }
    ),
    unsuppress=lambda source: _SUPPRESSION.sub(rb"\1 ", source),
)
