"""How long it takes to read and store a SARIF log of many hits."""

import json
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from escapes.arms.reading.reader import read_findings
from escapes.records.run import Run
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import save_run

HITS, FILES = 100_000, 5_000


def hit(number: int) -> dict[str, object]:
    uri = f"file:///build/checkout/src/module%20{number % FILES}.py"
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": number // FILES + 1}}
    return {"ruleId": "R1", "message": {"text": f"Hit {number}"}, "locations": [{"physicalLocation": place}]}


def main() -> None:
    log = json.dumps({"runs": [{"results": [hit(number) for number in range(HITS)]}]}, indent=2)
    files = {f"src/module {number}.py" for number in range(FILES)}
    started = time.process_time()
    reading = read_findings(log, files, unlimited=True)
    read = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "escapes.toml").write_text('name = "speed"\nsnapshot = 2026-01-01\n')
        now = datetime.now(UTC)
        key = {"label": "l", "arm": "a", "product": "a/b", "mode": "snapshot", "commit": "c", "repeat": 1}
        run = Run(**key, status="finished", source="imported", started_at=now, finished_at=now)
        run = save_run(Workspace.open(Path(folder)), run, reading.findings)
    stored = time.process_time()
    print(f"{run.hits:,} hits, {len(log) / 1e6:.0f} MB, {len(reading.problems)} problems")
    print(f"CPU seconds: {read - started:.1f} to read, {stored - read:.1f} to store")


if __name__ == "__main__":
    main()
