"""Several criteria at a glance: the judge to use for each, and what they cost together."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil

from calibrate.core.messages import Message, listed, msg, plural
from calibrate.core.policy import Policy
from calibrate.metrics.registry import whole_share
from calibrate.report.answer import Answer, answer
from calibrate.report.sheets.sheet import Tone
from calibrate.report.standings import Standing, standings
from calibrate.report.subject import Subject
from calibrate.report.wording import money
from calibrate.results.overview import (
    OVERVIEW_FORMAT,
    CriterionSummary,
    JudgeSummary,
    OverviewResult,
)
from calibrate.results.study import StudyResult

_LIMITS = {key for key in Policy.model_fields if key.startswith(("min_", "max_"))}
_LIMITS |= {"confidence", "required_slices", "decide_by_probe"}


@dataclass(frozen=True)
class CriterionRow:
    name: str
    subject: Subject
    on: date | None = None

    @property
    def study(self) -> StudyResult:
        return self.subject.study

    @cached_property
    def judges(self) -> dict[str, Standing]:
        """Best first."""
        return {judge.name: judge for judge in standings(self.study, self.on)}

    @cached_property
    def answer(self) -> Answer:
        return answer(self.subject, list(self.judges.values()))

    @property
    def metric(self) -> str:
        return self.study.main_metrics[0]

    @property
    def why_not(self) -> list[str]:
        """In a few sentences. The criterion's own report has the rest."""
        found = self.answer
        lead = [] if found.reasons and len(self.judges) == 1 else found.lines[:1]
        return [*lead, *found.reasons[:1], *found.steps[:1]]

    @cached_property
    def summary(self) -> CriterionSummary:
        best = next(iter(self.judges.values()))
        usable = self.answer.expires_on is not None
        costed = best.result.partial or best.result
        return CriterionSummary(
            items=self.study.items,
            confidence=self.study.policy.confidence,
            use=best.name if usable else None,
            share=(best.result.partial.share if best.result.partial else 1.0) if usable else None,
            cost_per_1000=costed.cost_per_1000 if usable else None,
            expires_on=self.answer.expires_on,
            judges={
                name: JudgeSummary(status=each.status, agreement=each.result.metrics[self.metric])
                for name, each in self.judges.items()
            },
        )

    @property
    def use(self) -> str:
        name, share = self.summary.use, self.summary.share
        if name is None or share is None:
            return msg("no decision yet") if self.study.waiting else msg("none yet")
        return (
            name
            if share == 1
            else msg("{name}, on {share} of items", name=name, share=whole_share(share))
        )

    @property
    def cost(self) -> str:
        cost = self.summary.cost_per_1000
        return "–" if not self.summary.use else msg("not known") if cost is None else money(cost)


class Glance:
    """What the terminal, the page and overview.json say."""

    def __init__(self, subjects: Mapping[str, Subject], on: date | None = None) -> None:
        """With `on`, it is as it will stand on that day."""
        self.subjects = subjects
        self.rows = [CriterionRow(name, subject, on) for name, subject in subjects.items()]
        self.judges = list(dict.fromkeys(name for row in self.rows for name in row.study.judges))
        self._served = [row for row in self.rows if row.summary.use]

    @cached_property
    def summary(self) -> OverviewResult:
        costs = [row.summary.cost_per_1000 for row in self._served]
        known = [cost for cost in costs if cost is not None]
        return OverviewResult(
            format=OVERVIEW_FORMAT,
            criteria={row.name: row.summary for row in self.rows},
            cost_per_1000=round(sum(known), 8) if costs and known == costs else None,
            error_of_any=round(min(sum(1 - row.summary.confidence for row in self.rows), 1), 8),
        )

    @property
    def tone(self) -> Tone:
        tones = {row.answer.tone for row in self.rows}
        return tones.pop() if len(tones) == 1 else "unsure"

    @property
    def headline(self) -> Message:
        if all(row.study.waiting for row in self.rows):
            return msg("No decision yet")
        if all(row.study.dev_only for row in self.rows):
            return msg("These dev items certify nothing")
        return plural(
            "{served} of {n} criterion can be judged unattended",
            "{served} of {n} criteria can be judged unattended",
            len(self.rows),
            served=sum(row.summary.share == 1 for row in self.rows),
        )

    @property
    def lines(self) -> Iterator[Message]:
        if partly := [row.name for row in self._served if row.summary.share != 1]:
            yield msg(
                "On {names}, a judge may decide the items it is sure of.", names=listed(partly)
            )
        if self._served and (rest := [row.name for row in self.rows if not row.summary.use]):
            yield msg("People must still judge {names}.", names=listed(rest))
        yield from self._own_limits()
        unpriced = [row.name for row in self._served if row.summary.cost_per_1000 is None]
        if unpriced:
            yield msg(
                "The total cost is not known: the judge to use for {names} has no prices.",
                names=listed(unpriced),
            )
        elif (total := self.summary.cost_per_1000) is not None:
            yield msg(
                "Judging 1,000 items on {names} costs {cost} in all, in the currency of the "
                "judges' prices.",
                names=listed(row.name for row in self._served),
                cost=money(total),
            )

    def _own_limits(self) -> Iterator[Message]:
        """A reader would take "certified" to mean the same in every column."""
        policies = [row.study.policy.model_dump(include=_LIMITS) for row in self.rows]
        default = Policy().model_dump(include=_LIMITS)
        usual = max(policies, key=lambda policy: (policies.count(policy), policy == default))
        for row, policy in zip(self.rows, policies, strict=True):
            own = [
                f"`{key}: {json.dumps(value, ensure_ascii=False)}`"
                for key, value in policy.items()
                if value != usual[key]
            ]
            if own:
                yield msg(
                    "{name} has limits of its own: {limits}.", name=row.name, limits=listed(own)
                )

    @property
    def about_errors(self) -> Iterator[Message]:
        count, each = len(self.rows), max(1 - row.summary.confidence for row in self.rows)
        yield msg(
            "Each criterion has its own error budget: on each, a judge that misses its policy is "
            "certified at most {each} of the time.",
            each=f"{each * 100:.3g}%",
        )
        if count == 1:
            return
        yield msg(
            "These chances add up: over {count} criteria, the chance of at least one wrong "
            "certificate can reach {any}.",
            count=count,
            any=f"{self.summary.error_of_any * 100:.3g}%",
        )
        untested = all(row.study.waiting or row.study.dev_only for row in self.rows)
        if untested and self.summary.error_of_any > 0.05:
            yield msg(
                "To hold that to 5%, set `confidence: {confidence}` in the policy before the first "
                "decision. It takes more labels.",
                confidence=f"{ceil(round(1e4 - 500 / count, 6)) / 1e4:g}",
            )
