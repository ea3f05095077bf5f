"""Decide on judges with what a ledger knows, and add the outcome to it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from calibrate.core.clock import today
from calibrate.core.intervals import Interval
from calibrate.core.records import History, Verdicts
from calibrate.ledger.entries import Entry, Issued, Withdrawal
from calibrate.ledger.file import Ledger, append, locked, read_ledger
from calibrate.ledger.tries import Attempt, Tries
from calibrate.ledger.withdrawal import certificate_key, judge_key, sentences, with_notices
from calibrate.results.findings import Findings
from calibrate.results.gates import GateResult
from calibrate.results.judge import JudgeResult
from calibrate.results.ledger_link import LedgerLink, relative_path

T = TypeVar("T")


def seen_from(ledger: Path, labels: object) -> str:
    """A name for a labels file that is the same in every clone. DataFrames have none."""
    if not isinstance(labels, str | os.PathLike):
        return ""
    return relative_path(Path(labels).expanduser(), ledger.parent)


def decide_and_record(
    path: Path,
    attempt: Attempt,
    verdicts: Verdicts,
    decide: Callable[[History], Findings],
    deliver: Callable[[Findings], T],
    inherited: Sequence[Entry] = (),
) -> T:
    """What `deliver` makes of the findings. If it or `decide` raises, the try does not count.

    `inherited` holds the tries that were made before there was a ledger.
    """
    look = attempt.dataset.look
    if look and not look.count and not attempt.dev_only:  # No label is read, so it is no try.
        return deliver(decide(History(other_judges=attempt.also_tried, round=attempt.round)))

    def read() -> tuple[Ledger, Tries]:
        ledger = Ledger([*read_ledger(path), *inherited])
        return ledger, Tries(ledger, attempt, verdicts.judges, verdicts.table)

    history = read()[1].history()
    findings = decide(history)
    with locked(path):
        ledger, tries = read()
        if tries.history() != history:  # Another run was recorded meanwhile.
            findings = decide(tries.history())
        # A judge that gave no verdict at all had no chance to pass.
        answered = set(verdicts.table["judge"][verdicts.table["failure"].isna()].unique())
        names = [judge.name for judge in verdicts.judges if judge.name in answered]
        entries = [*inherited, *tries.entries(names)]
        if names and attempt.tests:
            labels = attempt.test.label_set.key
            entries += _outcomes(findings, names, tries, labels)
            tested, began = zip(*map(tries.times, names), strict=True)
            link = LedgerLink(
                path=str(path.resolve()),
                label_set=labels,
                tested_at=max(tested),
                round_began=min(began),
            )
            result = with_notices(findings.result, Ledger([*ledger, *entries]))
            findings = replace(findings, result=result, ledger=link)
        delivered = deliver(findings)
        append(path, entries)
    return delivered


def _outcomes(
    findings: Findings, names: Sequence[str], tries: Tries, label_set: str
) -> Iterator[Issued | Withdrawal]:
    result = findings.result
    configurations = {judge.name: judge.configuration for judge in findings.verdicts.judges}
    for name in names:
        judge, (at, round_began) = result.judges[name], tries.times(name)
        about: dict[str, Any] = {
            "name": name,
            "on": today(),
            "judge": judge_key(name, configurations[name]),
            "label_set": label_set,
            "at": at,
            "round_began": round_began,
        }
        if judge.certificate:
            yield Issued(**about, certificate=certificate_key(judge.certificate, result.round))
        if judge.decision == "rejected":
            failed = (gate for gate in judge.gates.values() if gate.status == "failed")
            yield Withdrawal(
                **about,
                cause="rejection",
                round=result.round,
                why=sentences(judge.reasons),
                failed={gate.name: _kindest(gate, judge) for gate in failed},
                on_sure_items=result.policy.escalate and not judge.unattended,
            )


def _kindest(gate: GateResult, judge: JudgeResult) -> float:
    """The best that a failed gate's figure could be. It is beyond the limit in any case."""
    limit, found = gate.limit or 0.0, judge.metrics.get(gate.decided_by)
    if gate.slice or not isinstance(found, Interval):
        return limit
    return min(limit, found.high) if gate.floor else max(limit, found.low, -found.high)
