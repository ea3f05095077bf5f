"""One side of an audit, for one judge."""

from dataclasses import dataclass

from calibrate.metrics.judged import JudgedItems
from calibrate.results.findings import Findings
from calibrate.results.gates import GateResult
from calibrate.results.judge import JudgeResult


@dataclass(frozen=True)
class JudgeRun:
    """One judge's calls on the test items of one result."""

    findings: Findings
    judged: JudgedItems

    @property
    def result(self) -> JudgeResult:
        return self.findings.result.judges[self.judged.judge.name]

    @property
    def asked(self) -> bool:
        """Whether its replies came through the reply store, and not from a table."""
        return self.judged.judge.asked_on is not None

    @property
    def failed(self) -> dict[str, GateResult]:
        return {name: gate for name, gate in self.result.gates.items() if gate.status == "failed"}
