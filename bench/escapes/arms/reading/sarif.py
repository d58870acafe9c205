"""The results of a SARIF 2.1 log, as findings."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.contract import line_number
from escapes.records.findings import Finding
from escapes.workspace.files import describe

_PLACEHOLDER = re.compile(r"\{(\d+)\}")
# What a value of the wrong shape raises, wherever in a log it stands.
_MISSHAPEN = (AttributeError, LookupError, TypeError)


class SarifRun:
    """One analyser's part of a log. Results refer to its tables of rules, files and base folders."""

    def __init__(self, run: Any) -> None:
        self._run = run
        self._bases: dict[str, Any] = run.get("originalUriBaseIds") or {}
        self.roots = [base["uri"] for base in self._bases.values() if ":" in base.get("uri", "")]
        self.results = [result for result in run.get("results") or [] if _is_reported(result)]
        failed = any(each.get("executionSuccessful") is False for each in run.get("invocations") or [])
        if failed and not self.results:
            raise Unreadable("its SARIF says that the analyser failed: run the analyser again")

    def to_finding(self, result: Any) -> Finding:
        try:
            rule = self._rule_id(result)
            message = self._message(result["message"], rule)
            places = [place for each in result.get("locations") or [] if (place := self._place(each))]
            headline = message.splitlines()[0]
            return Finding.model_validate(
                {
                    "id": "",
                    "rule": rule,
                    "title": f"{rule}: {headline}" if rule else headline,
                    "failure": message,
                    "files": [place["path"] for place in places],
                    "location": places[0] if places else None,
                }
            )
        except ValidationError as error:
            raise ValueError(describe(error)) from None
        except _MISSHAPEN:
            raise ValueError("it is not a SARIF result with a message") from None

    @cached_property
    def _rules(self) -> dict[str, Any]:
        return {rule["id"]: rule for rule in self._run["tool"]["driver"]["rules"]}

    def _rule_id(self, result: Any) -> Any:
        if named := result.get("ruleId") or result.get("rule", {}).get("id"):
            return named
        index = result.get("ruleIndex", -1)
        return self._run["tool"]["driver"]["rules"][index]["id"] if index >= 0 else None

    def _message(self, message: Any, rule: str) -> str:
        text: str = message.get("text") or message.get("markdown")
        text = text or self._rules[rule]["messageStrings"][message["id"]]["text"]
        if arguments := message.get("arguments"):
            text = _PLACEHOLDER.sub(lambda found: str(arguments[int(found[1])]), text)
        return text.strip()

    def _place(self, location: Any) -> dict[str, Any] | None:
        physical = location.get("physicalLocation") or {}
        artifact = physical.get("artifactLocation") or {}
        if "uri" not in artifact and "index" in artifact:
            artifact = self._run["artifacts"][artifact["index"]]["location"]
        if "uri" not in artifact:
            return None
        return {"path": self._uri(artifact), "line": line_number(physical.get("region", {}).get("startLine"))}

    def _uri(self, artifact: Any) -> str:
        uri: str = artifact["uri"]
        # A base may have a base of its own. The count ends a loop of them.
        for _ in self._bases:
            artifact = self._bases.get(artifact.get("uriBaseId"), {})
            if artifact.get("uri") and not uri.startswith(("/", "file:")):
                uri = f"{artifact['uri'].removesuffix('/')}/{uri}"
        return uri


def sarif_runs(log: dict[str, Any]) -> Iterator[SarifRun]:
    if str(log.get("version", "2")).startswith("1."):
        raise Unreadable("it is SARIF 1: have the analyser write SARIF 2.1")
    try:
        yield from map(SarifRun, log["runs"])
    except _MISSHAPEN:
        raise Unreadable("its `runs` are not those of a SARIF 2.1 log: check how it was written") from None


def _is_reported(result: Any) -> bool:
    """Logs also list checks that passed, and hits that are gone or that the analyser itself hides."""
    if not isinstance(result, dict):
        return True
    suppressed = any(
        each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or []
    )
    passed = result.get("kind") in ("pass", "notApplicable")
    return not (suppressed or passed or result.get("baselineState") == "absent")
