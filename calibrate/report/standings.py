"""A result's judges, best first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from math import inf

from calibrate.core.intervals import Interval, Measured, estimate_of
from calibrate.core.messages import code_of
from calibrate.results.gates import GateResult
from calibrate.results.judge import WITHDRAWN, JudgeResult
from calibrate.results.study import StudyResult

BIASES = ("position_bias", "length_bias", "self_preference")
"""Those that the report speaks of even when they were not measured."""


@dataclass(frozen=True)
class Standing:
    """One judge's result as it stands today."""

    name: str
    result: JudgeResult
    tested: bool = True
    """False where the order of candidates keeps it from a certificate, whatever its figures."""
    on: date | None = None
    """A day to come, as of which it is shown instead."""

    @property
    def expired(self) -> bool:
        held = self.result.certificate
        return held is not None and (held.expires_on <= self.on if self.on else held.expired)

    @property
    def withdrawal(self) -> str | None:
        """When and why its certificate was withdrawn, if that is known."""
        return next((each for each in self.result.warnings if code_of(each) == WITHDRAWN), None)

    @property
    def status(self) -> str:
        """The decision, or else `stopped`, `withdrawn`, `expired` or `measured`."""
        if self.withdrawal:
            return "withdrawn"
        if self.result.stopped:
            return "stopped"
        if not self.tested and self.result.decision == "inconclusive":
            return "measured"
        return "expired" if self.result.certified and self.expired else self.result.decision

    @property
    def gates(self) -> dict[str, GateResult]:
        """The gates on all items, without those on required slices."""
        return {name: gate for name, gate in self.result.gates.items() if not gate.slice}

    def estimate(self, metric: str) -> float:
        """Zero where the metric is undefined."""
        return estimate_of(self.result.metrics[metric]) or 0.0

    def limit_on(self, metric: str) -> float | None:
        """None where its gate is waived, or replaced by a gap to the raters."""
        return gate.limit if (gate := self.gates.get(metric)) else None

    def stand_in(self, gate: str) -> str | None:
        """The metric that settled a gate, if that is not the gate's own: a probe's, say."""
        found = self.result.gates.get(gate)
        return found.decided_by if found and found.decided_by != found.metric else None

    def shown_for(self, gate: str) -> Interval | None:
        """The interval of the metric that settled a gate."""
        return defined(self.result.metrics.get(self.result.gates[gate].decided_by))


def periods(studies: Iterable[StudyResult]) -> list[tuple[date | None, date | None]]:
    """The first day and the end of each span in which no certificate expires, from today on."""
    held = (judge.certificate for study in studies for judge in study.judges.values())
    days = sorted({each.expires_on for each in held if each and not each.expired})
    return list(zip([None, *days], [*days, None], strict=True))


def defined(measured: Measured | None) -> Interval | None:
    return measured if isinstance(measured, Interval) else None


def all_gates(judges: Sequence[Standing]) -> list[GateResult]:
    """One of each gate that held any of the judges, for its name and limit."""
    return list({name: gate for judge in judges for name, gate in judge.gates.items()}.values())


def standings(study: StudyResult, on: date | None = None) -> list[Standing]:
    """Those that may run come first, and then those that are nearest to it."""
    agreement, kappa = study.main_metrics

    def rank(judge: Standing) -> tuple[float, ...]:
        result, lapsed = judge.result, judge.expired or judge.withdrawal is not None
        return (
            judge.status != "certified",
            judge.name != study.recommended or lapsed,
            -result.unattended.share if result.unattended and not lapsed else 0,
            not judge.tested,
            ("certified", "inconclusive", "rejected").index(result.decision),
            result.stopped,
            result.labels_needed or inf,
            # Kappa before agreement: a judge that passes everything agrees often and is no use.
            -judge.estimate(kappa),
            -judge.estimate(agreement),
        )

    tested = study.tested
    judges = (Standing(name, result, name in tested, on) for name, result in study.judges.items())
    return sorted(judges, key=rank)
