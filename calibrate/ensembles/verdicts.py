"""Combined judges as rows of the verdict table, where they are judges like any other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.arrays import Ints
from calibrate.core.errors import InputError
from calibrate.core.fingerprints import fingerprint, member_rows
from calibrate.core.intervals import tidy
from calibrate.core.records import (
    FAILURE_KINDS,
    ORDERS,
    ConfidenceSource,
    Dataset,
    JudgeProfile,
    Usage,
    Verdicts,
)
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.ensembles.recipe import Combination
from calibrate.ensembles.voting import combination_of, combine, member_source
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.confidence import item_votes
from calibrate.metrics.items import decision_scale
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes


@dataclass(frozen=True)
class Member:
    """One member of a combined judge, with its calls and votes on some items."""

    judge: JudgeProfile
    calls: Calls
    source: ConfidenceSource
    votes: Votes
    asked: float = 0.0
    """The share of the items on which its verdict is needed."""


def combined_profiles(
    combinations: Sequence[Combination],
    judges: Sequence[JudgeProfile],
    dataset: Dataset,
    recorded: Sequence[pd.DataFrame],
) -> list[JudgeProfile]:
    """What is known of combined judges before any call. `recorded` holds recorded verdicts."""
    known = {judge.name: judge for judge in judges}
    for combination in combinations:
        known[combination.name] = _profile(combination, known, dataset, recorded)
    return [known[combination.name] for combination in combinations]


def _profile(
    combination: Combination,
    judges: Mapping[str, JudgeProfile],
    dataset: Dataset,
    recorded: Sequence[pd.DataFrame],
) -> JudgeProfile:
    members = [judges[name] for name in combination.members]
    settings = {member.name: dict(member.configuration) for member in members}
    for table in recorded:
        # A recorded member is known by its verdicts alone.
        for name in settings.keys() & set(table["judge"].unique()):
            settings[name]["verdicts"] = fingerprint(member_rows(table, name, dataset))
    return JudgeProfile(
        combination.name,
        decision_scale(dataset),
        own_names=_own_names(members),
        configuration={
            "combined": combination.model_dump(exclude={"name"}, exclude_none=True),
            "members": settings,
        },
    )


def _own_names(members: Sequence[JudgeProfile]) -> tuple[str, ...]:
    """All the members' models. None if one is unnamed: self-preference is then not measurable."""
    if not all(member.model_names for member in members):
        return ()
    return tuple(
        dict.fromkeys(n for each in members for n in (*each.model_names, each.family) if n)
    )


def with_combined(
    dataset: Dataset, verdicts: Verdicts, combined: Sequence[JudgeProfile], ids: Sequence[str]
) -> Verdicts:
    """The verdicts, and then those of each combined judge on these items."""
    rows = np.flatnonzero(dataset.samples["id"].isin(ids))
    for judge in combined:
        votes, members = combined_votes(judge, dataset, verdicts, rows)
        added = _table(judge, dataset.samples["id"].iloc[rows], votes, members)
        verdicts = replace(
            verdicts,
            table=pd.concat(
                [verdicts.table, added, *_probed(judge, dataset, verdicts)], ignore_index=True
            ),
            judges=(*verdicts.judges, _with_dates_and_cost(judge, members)),
        )
    return verdicts


def _probed(judge: JudgeProfile, dataset: Dataset, verdicts: Verdicts) -> Iterator[pd.DataFrame]:
    """Its verdicts under each probe that a member ran, so that the probe's gate still holds."""
    names, table, ids = set(judge.configuration["members"]), verdicts.table, dataset.samples["id"]
    for probe, asked in table[table["judge"].isin(names)].groupby("probe", observed=True):
        rows = np.flatnonzero(ids.isin(asked["id"]))
        edited = replace(verdicts, table=asked.assign(probe=None))
        votes, members = combined_votes(judge, dataset, edited, rows)
        if set(asked["judge"]) != names:  # What the others would say is not known.
            votes = Votes(np.full(len(rows), FAILED), np.zeros(len(rows)))
        added = _table(judge, ids.iloc[rows], votes, members)
        sides = asked.drop_duplicates("id").set_index("id")["probe_side"]
        yield added.assign(probe=str(probe), probe_side=added["id"].map(sides))


def combined_votes(
    judge: JudgeProfile,
    dataset: Dataset,
    verdicts: Verdicts,
    rows: Ints,
    design: SamplingDesign = INDEPENDENT,
) -> tuple[Votes, list[Member]]:
    """A combined judge's votes on some rows of the samples, and those of its members."""
    combination, pairwise = combination_of(judge), dataset.scale.task == "pairwise"
    assert combination is not None
    known = {each.name: each for each in verdicts.judges}
    theirs = replace(verdicts, judges=tuple(known[name] for name in combination.members))
    members = {}
    for member, calls in calls_by_judge(dataset, theirs):
        source = member_source(combination, calls)
        votes = item_votes(calls.take(rows), member, source, pairwise=pairwise)
        members[member.name] = Member(member, calls.take(rows), source, votes)
    if combination.both_orders and not _in_both_orders(members.values()):
        raise InputError(
            f"Judge '{judge.name}' needs the verdicts of '{combination.both_orders}' in both "
            "orders. Give that judge swap: true, or add its rows with the order ba."
        )

    def ask(name: str, items: Ints) -> Votes:
        asked = float(design.mean(np.bincount(items, minlength=len(rows)) > 0))
        member = members[name] = replace(members[name], asked=asked)
        return Votes(member.votes.codes[items], member.votes.confidence[items])

    votes = combine(combination, ask, np.arange(len(rows)), pairwise=pairwise)
    return votes, list(members.values())


def calls_per_item(judge: JudgeProfile, calls: Calls) -> int:
    """How many times a judge's `cost_per_1000` is spent on an item when it makes all its calls."""
    return calls.codes.shape[1] if combination_of(judge) is None else 1


def _in_both_orders(members: Iterable[Member]) -> bool:
    return all(member.calls.in_both_orders for member in members)


def _table(
    judge: JudgeProfile, ids: "pd.Series[str]", votes: Votes, members: Sequence[Member]
) -> pd.DataFrame:
    """Its verdict rows. Each is written for both orders if every member was asked in both."""
    failed = votes.codes == FAILED
    kinds = [member.calls.failures for member in members if member.calls.failures is not None]
    kind = np.maximum(np.hstack(kinds).max(axis=1), 0)
    rows = pd.DataFrame(
        {
            "id": ids.array,
            "judge": judge.name,
            "repeat": 0,
            "verdict": pd.Series(np.array(judge.scale.labels)[votes.codes]).mask(failed),
            "confidence": np.where(failed, np.nan, votes.confidence),
            "failure": pd.Series(np.array(FAILURE_KINDS)[kind]).where(failed),
        }
    )
    orders = ORDERS if _in_both_orders(members) else ORDERS[:1]
    return pd.concat([rows.assign(order=order) for order in orders])


def _with_dates_and_cost(judge: JudgeProfile, members: Sequence[Member]) -> JudgeProfile:
    """Its dates are the earliest of its members', and its cost is that of the calls it needs."""
    profiles = [member.judge for member in members]
    prices: list[Any] = [each.cost_per_1000 for each in profiles]
    times = [time for each in profiles for time in each.asked_between or ()]
    usage = None
    if None not in prices:
        uses = (each.asked * calls_per_item(each.judge, each.calls) for each in members)
        usage = Usage(cost_per_1000=tidy(np.dot(prices, list(uses))))
    return replace(
        judge,
        usage=usage,
        answered_by=_own_names(profiles),
        asked_on=min(filter(None, (each.asked_on for each in profiles)), default=None),
        asked_between=(min(times), max(times)) if times else None,
        retires_on=min(filter(None, (each.retires_on for each in profiles)), default=None),
    )
