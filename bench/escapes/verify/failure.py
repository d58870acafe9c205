"""Rule 2: it is a failure in normal use.

The maintainers' labels are believed first, then the title, the report and the fix together.
"""

import re

from escapes.records.config import Product
from escapes.records.tracker import Change, Issue
from escapes.verify.rejection import Rejection
from escapes.verify.words import any_word, prose

_BUG_LABEL = any_word(r"bugs?|bugfix|defect|regression|crash|panic|memory leak|data loss")
_DENYING_LABEL = any_word(r"not? (?:a )?bug|invalid(?! \w)|works ?for ?me|by design|(?:works|working) as \w+")
_OTHER_LABEL = any_word(
    r"enhancement|features?(?: request)?$|proposal|rfc|idea|suggestion|improvement|question"
    r"|(?:^|type |kind )support$|discussion|docs?|documentation|website|^(?:\w+ )?ci$|chore|task"
    r"|clean ?up|refactor(?:ing)?|maintenance|performance|optimi[sz]ation"
)

_FAILURE = any_word(
    r"crash\w*|seg(?:mentation )?fault\w*|panic\w*|\w*error\w*|\w*exception|traceback|fail\w*|broken?"
    r"|breaks?|regress\w+|wrong\w*|incorrect\w*|invalid|unexpected\w*|hangs?|freezes?|deadlock\w*"
    r"|infinite|leak\w*|corrupt\w*|overflow\w*|race|lost|loses|ignore[sd]|throws?|raises|no longer"
    r"|unable|can ?not|can.?t|won.?t|(?:does|do|is|are|did)(?: not|n.?t)"
    r"|not (?:work|be|found|show|start)\w*|false (?:posi|nega)tives?|instead of|silently|twice"
    r"|truncat\w+|drops|rejects|stuck|mismatch|bug"
)
_WISH = any_word(
    r"feature request"
    r"|(?:would|could|might|d) be (?:\w+ )?(?:nice|great|good|useful|helpful|cool|convenient)"
    r"|(?:i|we)(?: would|.d) (?:like|love) (?:to (?:see|have|request|propose|suggest)|an?)"
    r"|please (?:add|support)|(?:i|we) (?:propose|suggest)|nice to have"
)
_WISH_TITLE = re.compile(
    r"\W*(?:add|allow|support|implement|provide|expose|enable|make|consider|improve|introduce|use"
    r"|update|upgrade|remove|drop|rename|migrate|please"
    r"|feat|feature|enh|enhancement|proposal|rfc|request|suggestion|idea)\b(?![(-]| after free)",
    re.IGNORECASE,
)
_QUESTION_TITLE = re.compile(
    r"\W*(?:question|how (?:to|do|can)|is (?:it|there)|can (?:i|we|you)|what)\b", re.I
)
_BUG_TITLE = re.compile(r"\W*bug\b", re.IGNORECASE)
_REPAIR = any_word(r"fix\w*|avoid|prevent|correct\w*|repair|restore|handle|guard|do(?: not|n.t)")
_FIX_TITLE = re.compile(r"\W*(?:bug|bugfix|hotfix|fix\w*)\b", re.IGNORECASE)
_NOT_REPAIR = re.compile(
    r"\W*(?:feat|docs?|chore|ci|perf|refactor|style|test|add|implement)\b", re.IGNORECASE
)
_TRACE = re.compile(
    r"Traceback \(most|stack traceback|panicked at|^panic:|^[ \t]+at \S.{0,200}:\d|\w(?:Error|Exception):",
    re.M,
)

# Trackers file these as bugs, though nothing fails for a user.
_WARNING_TITLE = re.compile(
    r"(?<!\w)-W[a-z][\w-]+|(?i:\b(?:compiler|compilation|build|deprecation) ?warnings?\b)"
)
_COMPILER_WARNING = re.compile(r"\[-W[a-z][\w=+-]+\]|\bwarning C\d{4}\b")
_DOCS_TITLE = re.compile(
    r"^\W*(?:docs?|documentation)\s*[]:]"
    r"|\b(?:typo|broken link|dead link)s?\b.{0,80}\b(?:docs|documentation|readme)\b"
    r"|^\W*(?:incomplete|missing|outdated|unclear|clarify) (?:docs|documentation|readme)\b",
    re.IGNORECASE,
)
_CI_TITLE = re.compile(r"^\W*(?:bug\W+)?(?:ci\s*[]:]|(?:test ?suite|ci) fail|flaky tests?\b)", re.IGNORECASE)
# A conventional commit's type. Its scope, as in `fix(test): …`, may be a command of the product.
_UPKEEP_FIX = re.compile(r"(docs?|ci|tests?)(?:\([^)]*\))?:", re.IGNORECASE)
_ANALYSER = any_word(
    r"static (?:code )?analy(?:sis|[sz]ers?)\b[^.\n]{0,60}\b(?:reported|found|flagged|detected)"
)
_HARM = any_word(
    r"crash\w*|segfault\w*|errors?|werror|fail\w*|br[eo]a?k\w*|wrong\w*|incorrect\w*|false|spurious|missing|not?"
)


def check_failure(issue: Issue, words: str, fix: Change | None, product: Product) -> str:
    """Why it counts as a failure."""
    labels = [*issue.labels, *filter(None, [issue.issue_type])]
    if label := _among(labels, product.not_bug_labels):
        raise Rejection(2, f"it is labelled {label!r}, which is in `not_bug_labels`")
    if label := _among(labels, product.bug_labels):
        return f"it is labelled {label!r}"
    if label := _matching(labels, _DENYING_LABEL):
        raise Rejection(2, f"it is labelled {label!r}")
    text = prose(words)
    if harmless := _harmless(issue.title, text, words):
        raise Rejection(2, harmless)
    if fix and (upkeep := _UPKEEP_FIX.match(fix.title)):
        raise Rejection(2, f"the maintainers filed its fix under {upkeep[1]!r}")

    bug, other = _matching(labels, _BUG_LABEL), _matching(labels, _OTHER_LABEL)
    if other and not bug:
        raise Rejection(2, f"it is labelled {other!r}, and not as a bug")
    weight = _weigh(issue.title, text, words, fix)
    # A bug form labels whatever is filed through it, so the label yields to plain signs of something else.
    if bug and weight > (0 if other else -4):
        return f"it is labelled {bug!r}"
    if not bug and weight > (1 if fix else 0):
        return "it reads as a failure, though no label says so"
    standing = f"it is labelled {bug!r}, but" if bug else "it has no bug label, and"
    raise Rejection(2, f"{standing} {_reading(issue.title, text)}")


def _harmless(title: str, text: str, words: str) -> str | None:
    if _DOCS_TITLE.search(title):
        return "it is about documentation"
    if _CI_TITLE.search(title):
        return "it is about the project's own CI or tests"
    if _HARM.search(title):
        return None
    if _WARNING_TITLE.search(title) or ("warning" in title.lower() and _COMPILER_WARNING.search(words)):
        return "it is a warning clean-up"
    if _ANALYSER.search(text):
        return "a static analyser found it, and its title tells of no failure"
    return None


def _reading(title: str, text: str) -> str:
    if _QUESTION_TITLE.match(title):
        return "reads as a question"
    return (
        "reads as a wish" if _WISH_TITLE.match(title) or _WISH.search(text) else "tells of no clear failure"
    )


def _weigh(title: str, text: str, words: str, fix: Change | None) -> int:
    signs: list[tuple[int, object]] = [
        (2, _BUG_TITLE.match(title)),
        (2, _FAILURE.search(_BUG_TITLE.sub("", title))),
        (1, _FAILURE.search(text.partition("\n")[2])),
        (1, _TRACE.search(words)),
        (-3, _WISH_TITLE.match(title)),
        (-3, _QUESTION_TITLE.match(title)),
        (-2, _WISH.search(text)),
    ]
    if fix:
        signs += [
            (2, _matching(fix.labels, _BUG_LABEL)),
            (1, _REPAIR.search(fix.title)),
            (1, _FIX_TITLE.match(fix.title)),
            (-2, _NOT_REPAIR.match(fix.title)),
        ]
    return sum(weight for weight, seen in signs if seen)


def _among(labels: list[str], names: list[str]) -> str | None:
    wanted = {name.strip().casefold() for name in names}
    return next((label for label in labels if label.strip().casefold() in wanted), None)


def _matching(labels: list[str], pattern: re.Pattern[str]) -> str | None:
    """`Type: Bug`, `kind/bug` and `C-bug` are all read as words."""
    spelt = ((label, " ".join(re.findall(r"[^\W_]+", label.replace("'", "")))) for label in labels)
    return next((label for label, words in spelt if pattern.search(words)), None)
