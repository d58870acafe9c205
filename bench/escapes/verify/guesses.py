"""A bug's classes and severity, guessed from the report."""

import re

from escapes.records.entry import BugClass, Severity
from escapes.verify.words import any_word, prose

# In order of precedence: the graver and more specific first.
_SIGNS: dict[BugClass, re.Pattern[str]] = {
    "wrong-access": any_word(
        r"unauthori[sz]ed|privilege escalation|(?:auth\w*|permissions?|access) (?:checks? )?bypass"
        r"|bypass\w* (?:the )?(?:auth|permission|login)\w*|(?:path|directory) traversal"
        r"|(?:sql|command) injection|xss|(?:other|another) users?'s?"
        r"|(?:tenant|user|account|session|customer)'?s?'? (?:\w+ ){0,2}leaks? (?:in)?to"
        r"|without (?:logging in|permission|authenticat\w+)"
        r"|(?:leak|expos)\w+ (?:\w+ )?(?:password|token|secret|credential)s?"
    ),
    "lost-data": any_word(
        r"data ?loss"
        r"|(?:data|files?|changes|records?|rows?|entries) (?:\w+ ){0,2}"
        r"(?:lost|deleted|overwritten|corrupted|wiped|erased|dropped)"
        r"|silently (?:truncat|drop|discard|overwrit|delet|los)\w+"
        r"|(?:los(?:es|ing|t)|wipes|erases|corrupts|overwrites) (?:\w+ ){0,2}"
        r"(?:data|files?|changes|records?|rows?)"
    ),
    "crash": any_word(
        r"crash\w*|seg(?:mentation )?fault\w*|sigsegv|sigabrt|panic\w*|core dump\w*|traceback"
        r"|(?:unhandled|uncaught) \w+|use.after.free|double free|stack overflow"
        r"|(?-i:[A-Z]\w+(?:Error|Exception))"
    ),
    "wrong-result": any_word(
        r"wrong\w*|incorrect\w*|instead of|mismatch\w*|different|off.by.one|miscompil\w+|inconsistent"
        r"|false (?:posi|nega)tives?|unexpected (?:result|output|value)s?|duplicated?|twice|ignore[sd]"
    ),
    "broken-flow": any_word(
        r"fail\w*|broken?|breaks?|can ?not|can.t|unable|hangs?|freezes?|stuck|deadlock|rejects?|refus\w+"
        r"|(?:not|n.t) (?:work|start|load|build|compile|open)\w*|errors?|infinite loop|time[sd]? ?out"
    ),
}
_GRAVE = ("lost-data", "wrong-access")
_MAIN_FLOW = any_word(
    r"unusable|(?:can ?not|can.t|unable to|fails? to) (?:start|install|launch|log ?in|boot)"
    r"|(?:crash\w*|fails?|hangs?) (?:on|at) (?:start ?up|launch|import)"
)
_COSMETIC = any_word(
    r"cosmetic|typo in (?:the )?(?:\w+ )?(?:message|help|output|label)"
    r"|misspel\w+|misalign\w+|(?:misleading|confusing|unclear) (?:error|warning|message)"
    r"|(?:easy|simple|trivial) workaround"
)
_HIGH_LABEL = any_word(r"critical|blocker|urgent|p0|high|security")
_LOW_LABEL = any_word(r"minor|trivial|cosmetic|low(?!.level|.hanging)")


def guess_classes(words: str) -> list[BugClass]:
    """The title says what the reporter minded most, so its classes come first, after any grave one."""
    title, _, body = words.partition("\n")
    found = [*_classes_in(title), *_classes_in(prose(body))] or _classes_in(body)
    return sorted(dict.fromkeys(found), key=lambda name: name not in _GRAVE)[:2] or ["wrong-result"]


def guess_severity(words: str, labels: list[str], classes: list[BugClass]) -> Severity:
    title, marks = words.partition("\n")[0], "\n".join(labels)
    if classes[0] in _GRAVE or _HIGH_LABEL.search(marks) or _MAIN_FLOW.search(title):
        return "high"
    return "low" if _LOW_LABEL.search(marks) or _COSMETIC.search(title) else "medium"


def _classes_in(text: str) -> list[BugClass]:
    return [name for name, signs in _SIGNS.items() if signs.search(text)]
