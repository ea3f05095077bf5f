"""An outage is never a verdict on a judge.

Calls that a server left unanswered count as failures only where that cannot matter: the outcome
must be the same if they all come back right, all wrong, or all on one side.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats
from calibrate.core.errors import StoppedError
from calibrate.core.messages import joined, listed, msg
from calibrate.core.planted import PLANTED_PROBES
from calibrate.core.records import Dataset, Verdicts
from calibrate.metrics.items import labelled_items
from calibrate.results.findings import Findings
from calibrate.runner.session import RESUME

_NAMED_ITEMS = 5
_FEW = 0.02
_COULD_CHANGE = msg("Those replies could change the decision, so none was made.")
_Imagine = Callable[[Floats], Floats]
"""From the right verdicts to imagined ones, each as a place from 0 to 1 along the scale."""

Decide = Callable[[Verdicts], Findings]


@dataclass(frozen=True)
class Outage:
    dataset: Dataset
    verdicts: Verdicts
    """Without the combined judges, which are made afresh from each imagined table."""
    errors: Mapping[str, Mapping[int, str]]
    """For each judge that it touched: the places of its unanswered calls, and why."""

    def could_change(self, findings: Findings, decide: Decide) -> bool:
        """Whether the missing replies could lead to another outcome than `findings`."""
        if not self.errors:
            return False
        table = self.verdicts.table
        answered = set(table["judge"][~self.missing].unique())
        ways: tuple[_Imagine, ...] = (np.copy, _wrong, np.zeros_like, np.ones_like)
        imagined = (self._filled(self.verdicts, self.missing, how) for how in ways)
        return not answered >= set(self.errors) or any(
            _differs(findings, decide(verdicts)) for verdicts in imagined
        )

    def had_a_chance(self, decide: Decide) -> list[str]:
        """The judges that better replies would have passed in spite of the missing ones.

        Their try must count even if it is never resumed. Otherwise one could try judges on a
        faulty server, keep the one that passes, and pay for none of the near misses.
        """
        judges = self.verdicts.judges
        asked = self.verdicts.table["judge"].isin([j.name for j in judges if not j.recorded])
        flawless = self._filled(self.verdicts, asked.to_numpy(bool), np.copy)
        decided = decide(self._filled(flawless, self.missing, _wrong)).result.judges
        untouched = {judge.name for judge in judges} - self.errors.keys()
        passed = (name for name, judge in decided.items() if judge.certified or judge.unattended)
        return [name for name in passed if name not in untouched]

    def stop(self, why: str = _COULD_CHANGE) -> StoppedError:
        return StoppedError(joined(*self._causes(), why, RESUME, by="\n"))

    @property
    def is_wide(self) -> bool:
        """Whether it took more than a few of any judge's calls."""
        calls = self.verdicts.table["judge"].value_counts()
        return any(len(errors) > _FEW * calls[name] for name, errors in self.errors.items())

    @property
    def missing(self) -> Flags:
        """The rows of the verdict table that a server may yet answer."""
        judges = self.verdicts.table["judge"]
        missing = np.zeros(len(judges), dtype=bool)
        for name, errors in self.errors.items():
            missing[np.flatnonzero(judges == name)[list(errors)]] = True
        return missing

    def _filled(self, verdicts: Verdicts, chosen: Flags, imagine: _Imagine) -> Verdicts:
        """With imagined verdicts in the chosen rows."""
        table, labelled = verdicts.table.copy(), labelled_items(self.dataset)
        parts = [items for items in (labelled.test, labelled.dev) if items is not None]
        ids = self.dataset.samples["id"].iloc[np.concatenate([items.rows for items in parts])]
        human = np.concatenate([items.human.argmax(axis=1) for items in parts])
        place = pd.Series(human / (len(labelled.test.scale.labels) - 1), index=ids.to_numpy())
        for judge in verdicts.judges:
            own = (table["judge"] == judge.name).to_numpy(bool)
            right = table["id"][own & chosen].map(place).fillna(0).to_numpy(float)
            right = np.where(table["probe"][own & chosen].isin(PLANTED_PROBES), 0.0, right)
            labels = np.array(judge.scale.labels)
            codes = np.rint(imagine(right) * (len(labels) - 1)).astype(int)
            table.loc[own & chosen, "verdict"] = labels[codes]
            if table["confidence"][own].notna().any():
                table.loc[own & chosen, "confidence"] = 1.0
        table.loc[chosen, ["failure", "score"]] = np.nan
        return replace(verdicts, table=table)

    def _causes(self) -> Iterator[str]:
        table = self.verdicts.table
        for name, errors in self.errors.items():
            ids = table["id"][table["judge"] == name].iloc[list(errors)].unique()
            items = listed([*ids[:_NAMED_ITEMS], *["..."] * (len(ids) > _NAMED_ITEMS)])
            yield (
                msg(
                    "judge '{name}' got no reply to {count:,} of its calls ({items}). The first: "
                    "{first}",
                    name=name,
                    count=len(errors),
                    items=items,
                    first=next(iter(errors.values())),
                )
            )


def _wrong(right: Floats) -> Floats:
    return np.where(right < 0.5, 1.0, 0.0)


def _differs(found: Findings, imagined: Findings) -> bool:
    """In a decision, or because a judge that is told to improve might only need more labels."""
    pairs = ((judge, imagined.result.judges[name]) for name, judge in found.result.judges.items())
    return any(
        judge.decision != other.decision
        or (judge.unattended is None) != (other.unattended is None)
        or (judge.labels_needed is None and other.labels_needed is not None)
        for judge, other in pairs
    )
