"""Which judges were tried on these test items for this question, and how often.

Trying again is one more chance of a lucky pass, so the error budget covers earlier tries too.
Items are identified by text and judges by configuration, so renaming does not reset the count.
The policy's `candidates` are one try, and another order of them is another.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from calibrate.core.clock import now
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, JudgeProfile
from calibrate.core.secrets import as_typed
from calibrate.data.cells import quoted
from calibrate.ledger.easing import easings
from calibrate.ledger.entries import (
    NO_LOOK,
    Entry,
    LabelSet,
    RewriteCheck,
    StatedPolicy,
    Try,
    key_of,
)
from calibrate.ledger.file import Ledger
from calibrate.ledger.item_hashes import HashedItems
from calibrate.ledger.label_sets import KEPT_ITEMS, Shared, same_question, same_votes, shortened

_SAME_STUDY = timedelta(days=30)
_LAST_LOOK_OVER_FIRST = 4


@dataclass(frozen=True)
class Attempt:
    """Judges about to be held against labels."""

    dataset: Dataset
    labels_file: str
    """Where the labels were read, as seen from the ledger."""
    policy: Policy
    round: str | None = None
    also_tried: int = 0
    """How many other judges the user says were scored on these items."""
    dev_only: bool = False

    @property
    def tests(self) -> bool:
        """Whether any test label is read. Before a queue's first look, none is."""
        return not self.dev_only and len(self.test) > 0

    @cached_property
    def test(self) -> HashedItems:
        return HashedItems(self.dataset, self.labels_file)

    @cached_property
    def dev(self) -> HashedItems:
        return HashedItems(self.dataset, self.labels_file, dev=True)


class Tries:
    """An attempt among the earlier tries that share a test item and a question with it."""

    def __init__(
        self,
        ledger: Ledger,
        attempt: Attempt,
        judges: Sequence[JudgeProfile],
        table: pd.DataFrame | None,
    ) -> None:
        """`table` holds the verdicts of the recorded judges, and perhaps of the others."""
        self._attempt, self._judges, self._table = attempt, judges, table
        self._sets = {each.key: each for each in ledger.all(LabelSet)}
        self._policies = {each.key: each.policy for each in ledger.all(StatedPolicy)}
        self._shared = related_sets(ledger.all(LabelSet), attempt.test)
        self._refuse_without_queue()
        self._refuse_tuned_on_test(ledger.all(RewriteCheck))
        tries = ledger.all(Try)
        self._earlier = [each for each in tries if each.label_set in self._shared]
        # After every other line, even where two machines' clocks differ.
        self._at = max([now(), *(each.at + timedelta(milliseconds=1) for each in tries)])
        policy = attempt.policy.model_dump(mode="json")
        self._policy = StatedPolicy(key=key_of(policy), policy=policy)
        self._policies[self._policy.key] = policy
        alone = {judge.name: self._try_of(judge) for judge in judges}
        ordered = [alone[name].judge for name in attempt.policy.candidates if name in alone]
        common = {
            "order": key_of(ordered) if ordered else None,
            "unlisted": max(0, attempt.also_tried - len(self._left_out(list(alone.values())))),
        }
        self._now = {name: each.model_copy(update=common) for name, each in alone.items()}

    def history(self) -> History:
        if not self._attempt.tests:
            return History(round=self._attempt.round, dev_only=self._attempt.dev_only)
        tests = [each for each in (*self._earlier, *self._now.values()) if each.look != NO_LOOK]
        this_round = self._attempt.round or ""
        began = min((each.at for each in tests if each.round == this_round), default=self._at)
        # Next quarter's round is a new study. One soon after the last is a second chance.
        study = [t for t in tests if t.round == this_round or abs(t.at - began) < _SAME_STUDY]
        # The most looks that any one judge had, so that judges times looks covers every try.
        looks = defaultdict(set)
        for each in study:
            replies = (each.round, each.asking) if each.verdicts is None else None
            looks[each.judge].add((each.look, replies))
        return History(
            other_judges=self._other_judges(),
            looks=max(map(len, looks.values()), default=1),
            round=self._attempt.round,
            planned_looks=Policy.model_construct(**self._first_policy(study)).looks,
            eased=tuple(easings(self._first_policy(tests), self._policy.policy)),
        )

    def entries(self, names: Sequence[str]) -> list[Entry]:
        """What the ledger must keep of these judges' tries."""
        entries: list[Entry] = []
        if names and self._attempt.tests:
            stored = tuple(sorted(key for key in self._shared if not self._sets[key].question))
            labels = self._attempt.test.label_set.model_copy(update={"includes": stored})
            entries += [shortened(labels), self._policy, *(self._now[name] for name in names)]
        # Tries on dev items use no error budget, unless those items later become test items.
        asked = [judge for judge in self._judges if judge.name in names and not judge.recorded]
        if asked and len(self._attempt.dev):
            dev = shortened(self._attempt.dev.label_set)
            free = {"label_set": dev.key, "look": NO_LOOK, "round": "", "policy": None}
            entries += [dev, *(self._bare_try(judge).model_copy(update=free) for judge in asked)]
        return entries

    def times(self, name: str) -> tuple[datetime, datetime]:
        """When a judge was first held against these labels, and when its round began."""
        this = self._now[name]
        own = [t for t in (*self._earlier, this) if t.judge == this.judge and t.look != NO_LOOK]
        in_round = [t for t in own if t.round == this.round or this.verdicts is not None]
        items = len(self._attempt.test)  # A queue's looks differ in this alone.
        in_look = [t for t in in_round if (t.look, t.asking) == (this.look, this.asking)]
        same = [t for t in in_look if t is this or self._sets[t.label_set].items == items]
        return min(t.at for t in same), min(t.at for t in in_round)

    @cached_property
    def _look(self) -> str:
        """A queue pays for its own looks, so here they are one, until a label is changed."""
        labels = self._attempt.test.label_set
        unchanged: dict[str, bool] = {}
        for each in self._earlier if labels.queue else ():
            then, shared = self._sets[each.label_set], self._shared[each.label_set]
            if then.queue == labels.queue and each.look != NO_LOOK:
                same = same_votes(then, labels, shared)
                unchanged[each.look] = unchanged.get(each.look, True) and same
        own = key_of([labels.queue, labels.by_text]) if labels.queue else labels.by_text
        return next((look for look, same in unchanged.items() if same), own)

    def _refuse_without_queue(self) -> None:
        """Labels may have lost their queue's mark. A ledger still knows the items that it chose."""
        dataset, items = self._attempt.dataset, len(self._attempt.test)
        if dataset.look or not self._attempt.tests:
            return
        plain = (self._sets[key].by_text for key in self._shared if not self._sets[key].queue)
        if self._attempt.test.label_set.by_text in plain:  # A queue may start from random labels.
            return
        all_labelled = len(dataset.labelled_samples) == len(dataset.samples)
        for key, shared in self._shared.items():
            then = self._sets[key]
            most = then.items * (1 if all_labelled else _LAST_LOOK_OVER_FIRST)
            by_chance = len(shared) < len(then.labels) or items > most
            if then.queue and not by_chance:
                raise InputError(
                    msg(
                        "The ledger shows that these items were chosen by the queue {queue}, so "
                        "they are no random sample. Run the study that has its `sampling`, or "
                        "give the queue's file (`--queue FILE`, or `queue=` in Python).",
                        queue=then.queue,
                    )
                )

    def _refuse_tuned_on_test(self, rewrites: Sequence[RewriteCheck]) -> None:
        """A new split, or none, can turn the items that a rubric was fitted to into its test."""
        for each in rewrites if self._attempt.tests else ():
            tuned = [judge.name for judge in self._judges if guidance_key(judge) == each.guidance]
            dev = self._sets.get(each.label_set)
            if tuned and dev and (ids := self._attempt.test.ids_in(dev)):
                raise InputError(
                    msg(
                        "`calibrate improve` rewrote the rubric of '{judge}' on items that are "
                        "now test items ({ids}), so it would look better than it is. Restore the "
                        "split in which they were dev, or take this judge out of the study.",
                        judge=tuned[0],
                        ids=quoted(ids),
                    )
                )

    def _first_policy(self, tries: Sequence[Try]) -> dict[str, Any]:
        stated = (self._policies[each.policy] for each in tries if each.policy in self._policies)
        return next(stated, self._policy.policy)

    def _left_out(self, tries: Sequence[Try]) -> set[str]:
        return {each.judge for each in self._earlier} - {each.judge for each in tries}

    def _other_judges(self) -> int:
        tries = list(self._now.values())
        unlisted = max((each.unlisted for each in (*self._earlier, *tries)), default=0)
        order = next((each.order for each in tries), None)
        if order is None:
            return len(self._left_out(tries)) + unlisted
        others = [each for each in self._earlier if each.order != order]
        if not others:
            return unlisted
        # An order chosen after results were seen may put first any judge that was measured.
        candidates = [each for each in tries if each.name in self._attempt.policy.candidates]
        seen = {each.judge for each in (*others, *candidates)}
        return max(len(seen) - 1, len({each.order for each in others} - {None})) + unlisted

    def _bare_try(self, judge: JudgeProfile) -> Try:
        return Try(
            at=self._at,
            name=judge.name,
            judge=key_of(as_typed(judge.configuration)),
            label_set=self._attempt.test.label_set.key,
            look=self._look,
            round=self._attempt.round or "",
            policy=self._policy.key,
        )

    def _try_of(self, judge: JudgeProfile) -> Try:
        labels, asked = self._attempt.test.label_set, self._bare_try(judge)
        if self._table is None or "members" in judge.configuration:
            return asked
        rows = self._table[self._table["judge"] == judge.name]
        if not judge.recorded:
            return self._with_replies(asked, self._attempt.test.reply_hashes(rows))
        settings = key_of([str(judge.scale), judge.pass_at, judge.score_threshold])
        verdicts = self._attempt.test.verdict_hashes(rows)
        # A table that gained items is still the same judge if it says the same about the old ones.
        same = [t for t in self._earlier if t.settings == settings and self._repeats(t, verdicts)]
        # Its verdicts are fixed, so adding or dropping a column of text gives it no new chance.
        sets = ((t.look, self._sets[t.label_set]) for t in same)
        looks = [look for look, s in sets if (s.by_id, s.queue) == (labels.by_id, labels.queue)]
        recorded = {
            "judge": same[0].judge if same else key_of([settings, labels.by_text, verdicts]),
            "look": looks[0] if looks else self._look,
            "settings": settings,
            "all_verdicts": key_of(verdicts),
            "verdicts": tuple(verdicts[:KEPT_ITEMS]),
        }
        return asked.model_copy(update=recorded)

    def _with_replies(self, this: Try, replies: list[int]) -> Try:
        """Without its reply store a judge is asked again, and other verdicts are another chance."""
        repeated: dict[str, bool] = {}
        for each in self._earlier:
            if (each.judge, each.round) == (this.judge, this.round) and each.look != NO_LOOK:
                shared = self._shared[each.label_set] if each.replies else []
                pairs = ((each.replies[then], replies[place]) for then, place in shared)
                same = all(old == new for old, new in pairs if old and new)
                repeated[each.asking] = repeated.get(each.asking, True) and same
        own = key_of(replies) if repeated else ""
        asking = next((name for name, same in repeated.items() if same), own)
        return this.model_copy(update={"asking": asking, "replies": tuple(replies[:KEPT_ITEMS])})

    def _repeats(self, earlier: Try, verdicts: list[int]) -> bool:
        if self._sets[earlier.label_set].by_text == self._attempt.test.label_set.by_text:
            return earlier.all_verdicts == key_of(verdicts)
        shared, said = self._shared[earlier.label_set], earlier.verdicts or ()
        return bool(shared) and all(said[then] == verdicts[place] for then, place in shared)


def guidance_key(judge: JudgeProfile) -> str:
    """The same whatever the judge's name and model, and however its rubric's lines are wrapped."""
    return key_of(str(judge.configuration.get("rubric", {}).get("guidance")).split())


def related_sets(sets: Sequence[LabelSet], test: HashedItems) -> dict[str, Shared]:
    """The sets that share an item and a question with the test items, by their keys."""
    shared = {each.key: test.shared_with(each) for each in sets}
    known = [each for each in sets if each.question and shared[each.key]]
    same = [each for each in known if same_question(each, test.label_set, shared[each.key])]
    # A reply store's set may answer any question, until one with the same labels says which.
    ours = {each.by_text for each in (*same, test.label_set)}
    foreign = {each.by_text for each in known} - ours
    included = {key for each in same for key in each.includes}
    stored = [
        each
        for each in sets
        if not each.question and each.by_text not in foreign
        if shared[each.key] or each.key in included
    ]
    return {each.key: shared[each.key] for each in (*same, *stored)}
