"""Which items two results share. An id is not enough: it may be a row number."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from calibrate._certify.certificates import shown_columns
from calibrate.core.arrays import Flags, Ints
from calibrate.core.fingerprints import row_hashes
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.items import Items
from calibrate.results.findings import Findings

_JUDGED = {"answer", "answer_a", "answer_b"}


@dataclass(frozen=True)
class Overlap:
    """One list of the items of both results. The new result's come first, in their own order."""

    places: Ints
    """Where each earlier item stands in the list."""
    new_items: int
    size: int
    design: SamplingDesign
    apart: bool
    """Whether the two were sampled in ways that no one design covers. `design` is then of no use,
    and each side is bounded by itself."""

    @property
    def kept(self) -> Flags:
        """For each earlier item, whether the new result has it too."""
        return self.places < self.new_items

    @property
    def shared(self) -> Ints:
        """Where the kept items stand among the new ones."""
        return self.places[self.kept]


def find_overlap(earlier: Findings, then: Items, new: Findings, now: Items) -> Overlap:
    """Items are the same when their text is; with no answers to go by, when id and label are."""
    old_samples, new_samples = earlier.dataset.samples, new.dataset.samples
    judges = (*earlier.verdicts.judges, *new.verdicts.judges)
    shown = {name for judge in judges for name in shown_columns(judge)}
    columns = sorted(shown.intersection(old_samples.columns, new_samples.columns))
    by_text = bool(_JUDGED.intersection(columns))
    columns += [] if by_text else ["id"]
    places = _keys(new_samples.iloc[now.rows], columns).get_indexer(
        _keys(old_samples.iloc[then.rows], columns)
    )
    found = places >= 0
    if not by_text and not np.array_equal(then.human[found], now.human[places[found]]):
        found[:] = False
    size = len(now) + np.count_nonzero(~found)
    places[~found] = np.arange(len(now), size)
    design = SamplingDesign(_joined_groups(then, places, now, int(size)))
    apart = then.has_skips or now.has_skips
    if then.design.weighted or now.design.weighted:
        queues = [side.dataset.look and side.dataset.look.queue for side in (earlier, new)]
        design, apart = (
            now.design,
            apart or queues[0] != queues[1] or not len(then) == size == len(now),
        )
    return Overlap(places, len(now), int(size), design, apart)


def _keys(samples: pd.DataFrame, columns: list[str]) -> pd.MultiIndex:
    """Each item's content, and its rank by id among items of the same content."""
    texts = samples[columns].map(_without_spaces, na_action="ignore").astype("str")
    keyed = pd.DataFrame({"content": row_hashes(texts), "id": samples["id"].to_numpy()})
    rank = keyed.sort_values("id").groupby("content").cumcount().sort_index()
    return pd.MultiIndex.from_arrays([keyed["content"], rank])


def _without_spaces(cell: str | list[str]) -> str:
    """A spreadsheet changes line ends and trailing spaces, and the item stays the same."""
    return "".join("".join(cell).split())


def _joined_groups(then: Items, places: Ints, now: Items, size: int) -> Ints | None:
    """Items are of one group if either result says so."""
    members, groups, nodes = [], [], size
    for items, at in ((then, places), (now, np.arange(len(now)))):
        if items.design.groups is not None:
            members.append(at)
            groups.append(nodes + items.design.groups)
            nodes += int(items.design.groups.max()) + 1
    if not members:
        return None
    ends = np.concatenate(members), np.concatenate(groups)
    links = coo_array((np.ones(len(ends[0])), ends), shape=(nodes, nodes))
    return np.asarray(connected_components(links, directed=False)[1][:size])
