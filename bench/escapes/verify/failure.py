"""Rule 2: it is a failure in normal use.

The maintainers' labels are believed first, then the title, the report and the fix together.
"""

import re

from escapes.records.config import Product
from escapes.records.tracker import Change, Issue
from escapes.verify.rejection import Rejection
from escapes.verify.words import any_word, prose

_BUG_LABEL = any_word(r"bugs?|bugfix|defect|regression|crash|panic|memory leak|data loss")
_DENYING_LABEL = any_word(
    r"not? (?:a )?bug|invalid(?! \w)|wont ?fix|works ?for ?me|by design|(?:works|working) as \w+"
)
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
    r"|feat|feature|enh|enhancement|proposal|rfc|request|suggestion|idea)\b(?!\()",
    re.IGNORECASE,
)
_QUESTION_TITLE = re.compile(
    r"\W*(?:question|how (?:to|do|can)|is (?:it|there)|can (?:i|we|you)|what)\b", re.I
)
_BUG_TITLE = re.compile(r"\W*bug\b", re.IGNORECASE)
_REPAIR = any_word(r"fix\w*|avoid|prevent|correct\w*|repair|restore|handle|guard|do(?: not|n.t)")
_NOT_REPAIR = re.compile(
    r"\W*(?:feat|docs?|chore|ci|perf|refactor|style|test|add|implement)\b", re.IGNORECASE
)
_TRACE = re.compile(
    r"Traceback \(most|stack traceback|panicked at|^panic:|^\s+at \S+.*:\d+|\w(?:Error|Exception):", re.M
)

# Work that trackers file as bugs though nothing fails for a user. It is known by its title.
_HARMLESS = {
    "a warning clean-up": re.compile(
        r"(?<!\w)-W[a-z][\w-]+"
        r"|(?i:\b(?:compil\w+|build|gcc|clang|msvc|unused(?: \w+)?|deprecation) ?warnings?\b)"
    ),
    "about documentation": re.compile(
        r"^\W*(?:docs?|documentation)\s*[]:]"
        r"|\b(?:typo|broken link|dead link)s?\b.*\b(?:docs?|documentation|readme)\b",
        re.IGNORECASE,
    ),
    "about the project's own CI or tests": re.compile(
        r"^\W*ci\b|\bflaky tests?\b|^\W*(?:bug\W+)?(?:test ?suite|ci) fail", re.IGNORECASE
    ),
}
_HARM = any_word(r"crash\w*|segfault\w*|errors?|werror|fail\w*|break\w*|false positives?|wrong\w*")
_ANALYSER = re.compile(
    r"\bstatic (?:code )?analy(?:sis|[sz]ers?)\b[^.\n]{0,60}\b(?:report|f[io]u?nd|flag|detect)", re.I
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
    _check_harm(issue.title, text)
    if label := _matching(labels, _BUG_LABEL):
        return f"it is labelled {label!r}"
    if label := _matching(labels, _OTHER_LABEL):
        raise Rejection(2, f"it is labelled {label!r}, and not as a bug")
    if _weigh(issue.title, text, words, fix) > 0:
        return "it has no telling label, but reads as a failure"
    kind = "a question" if _QUESTION_TITLE.match(issue.title) else "a wish"
    tells = _WISH.search(text) or _WISH_TITLE.match(issue.title) or _QUESTION_TITLE.match(issue.title)
    raise Rejection(2, f"it has no bug label, and {f'reads as {kind}' if tells else 'tells of no failure'}")


def _check_harm(title: str, text: str) -> None:
    for kind, pattern in _HARMLESS.items():
        if pattern.search(title) and not (kind == "a warning clean-up" and _HARM.search(title)):
            raise Rejection(2, f"its title says that it is {kind}")
    if _ANALYSER.search(text) and not _HARM.search(title):
        raise Rejection(2, "a static analyser found it, and its title tells of no failure")


def _weigh(title: str, text: str, words: str, fix: Change | None) -> int:
    signs = [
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
