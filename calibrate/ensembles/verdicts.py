"""Combined judges as rows of the verdict table, where they are judges like any other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.arrays import Ints
from calibrate.core.errors import InputError
from calibrate.core.intervals import tidy
from calibrate.core.messages import msg
from calibrate.core.planted import PLANTED_PROBES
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
from calibrate.ensembles.model import Model, settled
from calibrate.ensembles.planted import shown_to_all
from calibrate.ensembles.profiles import own_names_of, with_model
from calibrate.ensembles.text_features import TEXT_COLUMNS, text_rows
from calibrate.ensembles.voting import (
    Trained,
    combination_of,
    combine,
    member_source,
    settles_flips,
)
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.confidence import item_votes
from calibrate.rubrics.probes import PROBES, edit_sample
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes

HeldOut = Sequence[tuple[Sequence[str], Model]]
"""The ids of each fold, with the model that judges it since it was trained without it."""


@dataclass(frozen=True)
class Member:
    """One member of a combined judge, with its calls and votes on some items."""

    judge: JudgeProfile
    calls: Calls
    source: ConfidenceSource
    votes: Votes
    asked: float = 0.0
    """The share of the items on which its verdict is needed."""


def with_combined(
    dataset: Dataset,
    verdicts: Verdicts,
    combined: Sequence[JudgeProfile],
    ids: Sequence[str],
    held_out: Mapping[str, HeldOut] | None = None,
) -> Verdicts:
    """The verdicts, and then those of each combined judge on these items."""
    samples = dataset.samples
    rows = np.flatnonzero(samples["id"].isin(ids))
    for judge in combined:
        votes, members = combined_votes(judge, dataset, verdicts, rows)
        added = [_table(judge, samples["id"].iloc[rows], votes, members)]
        added += _probed(judge, dataset, verdicts)
        known = {each.name: each for each in verdicts.judges}
        for fold, model in (held_out or {}).get(judge.name, ()):
            some = replace(dataset, samples=samples[samples["id"].isin(fold)])
            theirs = replace(verdicts, table=verdicts.table[verdicts.table["id"].isin(fold)])
            unseen = with_combined(some, theirs, [with_model(judge, model, known)], fold).table
            added = [part[~part["id"].isin(fold)] for part in added]
            added.append(_like(unseen[unseen["judge"] == judge.name], members))
        verdicts = replace(
            verdicts,
            table=pd.concat([verdicts.table, *added], ignore_index=True),
            judges=(*verdicts.judges, _with_dates_and_cost(judge, members, known)),
        )
    return verdicts


def _like(table: pd.DataFrame, members: Sequence[Member]) -> pd.DataFrame:
    """In the orders that a judge of these members has. A fold's model may need other members."""
    if table["order"].nunique() == len(_orders(members)):
        return table
    once = table[table["order"] == ORDERS[0]]
    return pd.concat([once.assign(order=order) for order in _orders(members)])


def _probed(judge: JudgeProfile, dataset: Dataset, verdicts: Verdicts) -> Iterator[pd.DataFrame]:
    """Its verdicts under each probe that a member ran, so that the probe's gate still holds."""
    combination, table, ids = combination_of(judge), verdicts.table, dataset.samples["id"]
    assert combination is not None
    names = set(combination.members)
    reads_text = isinstance(combination, Trained) and combination.fitted.reads_text
    of_members = table[table["judge"].isin(set(judge.configuration["members"]))]
    for probe, asked in of_members.groupby("probe", observed=True):
        texts: Dataset | None = dataset
        if is_planted := probe in PLANTED_PROBES:
            needed = names or set(judge.configuration["members"])
            asked, texts = shown_to_all(asked, needed, dataset, reads_text=reads_text)
        rows = np.flatnonzero(ids.isin(asked["id"]))
        if is_planted and not len(rows):
            continue
        edited = replace(verdicts, table=asked.assign(probe=None))
        if reads_text and not is_planted:
            texts = _as_edited(judge, dataset, rows, str(probe))
        votes, members = combined_votes(judge, texts or dataset, edited, rows)
        if texts is None or not names <= set(asked["judge"]):  # What it would say is not known.
            votes = Votes(np.full(len(rows), FAILED), np.zeros(len(rows)))
        added = _table(judge, ids.iloc[rows], votes, members)
        first = asked.drop_duplicates("id").set_index("id")
        if is_planted:
            added["details"] = added["id"].map(first["details"])
        yield added.assign(probe=str(probe), probe_side=added["id"].map(first["probe_side"]))


def _as_edited(judge: JudgeProfile, dataset: Dataset, rows: Ints, probe: str) -> Dataset | None:
    """With the text of these rows as the probe edits it; None unless that edit is one of ours."""
    name, members = probe.partition(":")[0], judge.configuration["members"].values()
    if name not in PROBES or any(member.get("recorded") for member in members):
        return None
    own, cells = judge.own_names or (judge.name,), text_rows(dataset.samples)
    for row in rows:
        edits = edit_sample(name, cells[row], dataset.scale.task, own)
        cells[row] = next((e.sample for e in edits if e.probe == probe), cells[row])
    edited = {column: [each[column] for each in cells] for column in TEXT_COLUMNS}
    return replace(dataset, samples=dataset.samples.assign(**edited))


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
        source = member_source(combination, member.name, calls)
        votes = item_votes(calls.take(rows), member, source, pairwise=pairwise)
        members[member.name] = Member(member, calls.take(rows), source, votes)
    if combination.both_orders and not _in_both_orders(members.values()):
        raise InputError(
            msg(
                "Judge '{judge}' needs the verdicts of '{member}' in both orders. Give that judge "
                "swap: true, or add its rows with the order ba.",
                judge=judge.name,
                member=combination.both_orders,
            )
        )

    def ask(name: str, items: Ints) -> Votes:
        asked = float(design.mean(np.bincount(items, minlength=len(rows)) > 0))
        member = members[name] = replace(members[name], asked=asked)
        return Votes(member.votes.codes[items], member.votes.confidence[items])

    samples = dataset.samples.iloc[rows]
    votes = combine(combination, ask, samples, np.arange(len(rows)), pairwise=pairwise)
    return votes, list(members.values())


def calls_per_item(judge: JudgeProfile, calls: Calls) -> int:
    """How many times a judge's `cost_per_1000` is spent on an item when it makes all its calls."""
    return calls.codes.shape[1] if combination_of(judge) is None else 1


def _in_both_orders(members: Iterable[Member]) -> bool:
    return all(member.calls.in_both_orders for member in members)


def _orders(members: Sequence[Member]) -> Sequence[str]:
    return ORDERS if members and _in_both_orders(members) else ORDERS[:1]


def _table(
    judge: JudgeProfile, ids: "pd.Series[str]", votes: Votes, members: Sequence[Member]
) -> pd.DataFrame:
    """Its verdict rows. Each is written for both orders if every member was asked in both."""
    failed = votes.codes == FAILED
    kinds = [member.calls.failures for member in members if member.calls.failures is not None]
    kind = np.hstack([np.zeros((len(ids), 1), np.intp), *kinds]).max(axis=1)
    rows = pd.DataFrame(
        {
            "id": ids.array,
            "judge": judge.name,
            "repeat": 0,
            "confidence": np.where(failed, np.nan, votes.confidence),
            "failure": pd.Series(np.array(FAILURE_KINDS)[kind]).where(failed),
        }
    )
    by_order = dict.fromkeys(_orders(members), votes.codes)
    if settles_flips(combination_of(judge)) and len(by_order) == len(ORDERS):
        # Each order keeps its own side, so that the member's position bias stays in sight.
        stored, reverse = (codes.mean(axis=1) for codes in members[0].calls.by_order())
        by_order = {"ab": settled(votes, stored >= reverse), "ba": settled(votes, stored < reverse)}
    labels = np.array(judge.scale.labels)
    return pd.concat(
        rows.assign(order=order, verdict=pd.Series(labels[codes]).mask(failed))
        for order, codes in by_order.items()
    )


def _with_dates_and_cost(
    judge: JudgeProfile, members: Sequence[Member], known: Mapping[str, JudgeProfile]
) -> JudgeProfile:
    """Its dates are the earliest of its members', and its cost is that of the calls it needs."""
    profiles = [member.judge for member in members]
    prices: list[Any] = [each.cost_per_1000 for each in profiles]
    # A judge of text features alone has no call of its own to date it by.
    dated = profiles or [known[name] for name in judge.configuration["members"]]
    times = [time for each in dated for time in each.asked_between or ()]
    usage = None
    if None not in prices:
        uses = (each.asked * calls_per_item(each.judge, each.calls) for each in members)
        usage = Usage(cost_per_1000=tidy(np.dot(prices, list(uses))))
    return replace(
        judge,
        usage=usage,
        answered_by=own_names_of(profiles),
        asked_on=min(filter(None, (each.asked_on for each in dated)), default=None),
        asked_between=(min(times), max(times)) if times else None,
        retires_on=min(filter(None, (each.retires_on for each in profiles)), default=None),
    )
