"""Adding to a fix's evidence what its own tests show."""

import logging
from dataclasses import dataclass
from pathlib import Path
from threading import BoundedSemaphore

from escapes.errors import MissingTool
from escapes.git.repo import Repo
from escapes.records.proof import Proof
from escapes.verify.evidence import Evidence
from escapes.verify.execution.prove import prove
from escapes.verify.workers import CORES

log = logging.getLogger(__name__)

# Shared by all products: on a crowded machine, a test that runs out of time would pass for one that hangs.
_TURNS = BoundedSemaphore(min(CORES, 4))


@dataclass(frozen=True)
class Execution:
    repo: Repo
    snapshot_sha: str | None
    cache: Path
    setup: str | None = None
    test: str | None = None

    def add_to(self, evidence: Evidence) -> Evidence:
        if not evidence.sites:
            return evidence
        try:
            with _TURNS:
                proven = prove(
                    self.repo,
                    pre_fix=evidence.pre_fix_sha,
                    fix=evidence.fix_sha,
                    snapshot_sha=self.snapshot_sha,
                    tests=evidence.tests,
                    cache=self.cache,
                    setup=self.setup,
                    test=self.test,
                )
        except (MissingTool, OSError, MemoryError):
            raise
        except Exception as error:
            log.warning("The tests of %s could not be run: %r", evidence.fix_sha, error)
            failed = Proof(summary=f"Escapes failed to run the fix's tests ({type(error).__name__})")
            return evidence.model_copy(update={"proof": failed})
        seen_at_snapshot = proven.liveness is not None and proven.liveness.live
        return evidence.model_copy(
            update={
                "executable": proven.executable,
                "proof": proven.proof,
                "snapshot": proven.weighed_with(evidence.snapshot),
                # Every report is later than the snapshot, whatever blame says.
                "escaped": seen_at_snapshot or evidence.escaped,
            }
        )
