"""JavaScript and TypeScript, with oxlint."""

import json

from escapes.arms.programs import find_program
from escapes.arms.static.analyser import Analyser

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


def _rules(tier: dict[str, str], spelling: str) -> tuple[str, ...]:
    return tuple(spelling.format(plugin, rule) for plugin, rules in tier.items() for rule in rules.split())


_CONFIG = {
    "plugins": sorted(_SUSPECT),
    "categories": {"correctness": "off"},
    "rules": dict.fromkeys(_rules(_WRONG, "{}/{}") + _rules(_SUSPECT, "{}/{}"), "warn"),
}
OXLINT = Analyser(
    name="oxlint",
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
    find=lambda: find_program("oxlint", "oxlint"),
    remedy="npm install --global oxlint",
    arguments="--config /tmp/config/oxlint.json --disable-nested-config --no-ignore --format sarif .",
    tiers=(_rules(_WRONG, "{}({})"), _rules(_SUSPECT, "{}({})")),
    config={"oxlint.json": json.dumps(_CONFIG)},
    prelude="grep -rlZ lint-disable . | LC_ALL=C xargs -0r sed -i -E 's/((es|ox)lint)-disable/\\1 disable/g'",
)
