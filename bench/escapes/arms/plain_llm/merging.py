"""From the findings of several answers to one list, best first."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import zip_longest

from escapes.arms.plain_llm.asking import Allowance
from escapes.arms.plain_llm.questions import CHOICE, MERGING, summary
from escapes.records.findings import Finding


def interleaved(answers: Sequence[Sequence[Finding]]) -> list[Finding]:
    """Each answer's best, then each one's second best, and so on, without exact repeats."""
    found: dict[object, Finding] = {}
    for finding in (each for row in zip_longest(*answers) for each in row if each):
        found.setdefault((finding.title, finding.location), finding)
    return list(found.values())


def chosen(
    findings: list[Finding], allowance: Allowance, effort: str | None, seconds: float
) -> list[Finding]:
    """The model only picks, so no finding is reworded. Raises what the client does, or ValueError."""
    output_tokens, usd = max(allowance.output_tokens // 4, 256), allowance.left_usd
    lines = [summary(number, finding) for number, finding in enumerate(findings, 1)]

    def is_too_much(count: int) -> bool:
        return not allowance.covers("\n".join(lines[:count]), output_tokens, usd)

    count = bisect_right(range(1, len(lines) + 1), False, key=is_too_much)
    if count < 2:
        raise ValueError("too little of the cap was left")
    reply = allowance.client.ask(
        "\n".join(lines[:count]),
        CHOICE,
        system=MERGING,
        max_output_tokens=output_tokens,
        effort=effort,
        seconds=seconds,
    )
    match json.loads(reply.text):
        case {"best": [_, *_] as best} if all(
            type(number) is int and 1 <= number <= count for number in best
        ):
            return [findings[number - 1] for number in dict.fromkeys(best)] + findings[count:]
    raise ValueError("the answer is not a list of their numbers")
