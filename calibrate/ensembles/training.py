"""A study's trained judges: each is fitted once on dev, and then kept in a file beside the study.

The file is committed. So a new round, or another machine, gets the same judge without fitting.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.fingerprints import fingerprint, label_rows, with_line_ends
from calibrate.core.messages import Message, msg
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.core.secrets import shown_configuration
from calibrate.ensembles.dev_items import DevItems
from calibrate.ensembles.fitting import Examples, fit
from calibrate.ensembles.frozen import Frozen, freeze, frozen_path, read_frozen
from calibrate.ensembles.model import Model
from calibrate.ensembles.profiles import combined_profiles
from calibrate.ensembles.recipe import Combination, parts_of
from calibrate.ensembles.text_features import ALGORITHM, TEXT_COLUMNS
from calibrate.ensembles.verdicts import HeldOut, with_combined

_FEW_ERRORS = 0.02


@dataclass(frozen=True)
class Training:
    """The combined judges of a study, and what its trained ones need."""

    study: Path
    criterion: str | None
    dataset: Dataset
    """The study's own, with its split."""
    combinations: Sequence[Combination]
    judges: Sequence[JudgeProfile]
    """The asked and recorded ones, as they are known before any call."""
    recorded: Sequence[pd.DataFrame]
    round: str | None = None

    @cached_property
    def dev(self) -> DevItems:
        return DevItems.of(self.dataset)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.combinations if each.trained]

    def frozen(self) -> dict[str, Model]:
        """The models that need no fitting."""
        return {name: each.model for name in self.names if (each := self._kept(name))}

    def to_fit(self) -> list[str]:
        frozen = self.frozen()
        return [name for name in self.names if name not in frozen]

    def ids_to_ask(self) -> list[str]:
        return self.dev.ids if self.to_fit() else []

    def check(self, *, dev_only: bool = False) -> list[Message]:
        """Raise `InputError` for a judge that cannot be trained, and return any warnings."""
        for name in self.names if dev_only else self.to_fit():
            self.dev.check(name)
        return [] if dev_only else list(filter(None, map(self._warning, self.names)))

    def fitted(
        self, verdicts: Verdicts, unanswered: Flags | None = None, *, keep: bool = True
    ) -> dict[str, Model]:
        """Every trained judge's model. `verdicts` must cover the dev items of those `to_fit`.

        `unanswered` marks its rows that may yet get a reply. Unset, any error may.
        """
        models = self.frozen()
        for name in self.names:
            if name not in models:
                self._refuse_outage(name, verdicts.table, unanswered)
                models[name] = self._model(self._examples(name, verdicts))
                if keep:
                    models[name] = freeze(frozen_path(self.study), self._entry(name, models[name]))
        return models

    def cross_validated(self, verdicts: Verdicts) -> tuple[dict[str, Model], dict[str, HeldOut]]:
        """Each model, and for each fold of the dev items one that never saw it. None is kept."""
        models, held_out = dict[str, Model](), dict[str, HeldOut]()
        for name in self.names:
            examples, ids = self._examples(name, verdicts), np.array(self.dev.ids)
            models[name] = self._model(examples)
            held_out[name] = [(ids[f].tolist(), fit(examples.take(~f))) for f in examples.folds()]
        return models, held_out

    def _model(self, examples: Examples) -> Model:
        return fit(examples).model_copy(update={"left_out": self.dev.left_out})

    def _examples(self, name: str, verdicts: Verdicts) -> Examples:
        self.dev.check(name)
        parts = combined_profiles(self._within(name), self.judges, self.dev.dataset, ())
        verdicts = with_combined(self.dev.dataset, verdicts, parts, self.dev.ids)
        known = {judge.name: judge for judge in verdicts.judges}
        return self.dev.examples([known[member] for member in self._members(name)], verdicts)

    def _members(self, name: str) -> list[str]:
        return next(each.members for each in self.combinations if each.name == name)

    def _within(self, name: str) -> list[Combination]:
        """The combined judges among its members, and among theirs."""
        parts = set(parts_of(name, self.combinations)) - {name}
        if nested := parts.intersection(self.names):
            raise InputError(
                msg(
                    "Judge '{judge}' is trained on '{member}', which has already seen the same "
                    "dev labels. List that judge's members in its place.",
                    judge=name,
                    member=min(nested),
                )
            )
        return [each for each in self.combinations if each.name in parts]

    def _kept(self, name: str) -> Frozen | None:
        """The model for these dev items. A round holds the earlier judge to new replies, so it
        keeps the last model even if the dev items changed, unless it saw what is now test."""
        members, dev = self._keys[name]
        ours = [each for each in read_frozen(frozen_path(self.study)) if each.members == members]
        same = [each for each in ours if each.dev == dev]
        earlier = [
            each
            for each in ours[-1:]
            if self.round not in (None, each.round)
            and self.dev.test_marks.isdisjoint(each.items.split())
        ]
        return next(iter(same or earlier), None)

    def _warning(self, name: str) -> Message | None:
        path, kept = frozen_path(self.study), self._kept(name)
        if kept and kept.dev != self._keys[name][1]:
            return msg(
                "The dev items changed, but in a new round '{judge}' keeps the numbers in {path}, "
                "so that drift can show. To train it again, delete that file.",
                judge=name,
                path=path,
            )
        about = (name, self.criterion)
        if not kept and any((each.name, each.criterion) == about for each in read_frozen(path)):
            return msg(
                "The dev items or the members of '{judge}' changed, so it is trained again. On "
                "test items that it has met before, it counts as one more judge tried.",
                judge=name,
            )
        return None

    @cached_property
    def _keys(self) -> dict[str, tuple[str, str]]:
        """For each judge, what stands for its members' settings, and for what it learns from."""
        dev, keys = self.dev.dataset, {}
        texts = dev.samples.reindex(columns=["id", *TEXT_COLUMNS])
        items = [self.dev.marks, self.dev.groups.tolist(), fingerprint(with_line_ends(texts, "\n"))]
        question = [ALGORITHM, str(dev.scale), dev.pass_at, self.criterion]
        for name in self.names:
            [recipe] = (each for each in self.combinations if each.name == name)
            settings, with_verdicts = (
                combined_profiles([*self._within(name), recipe], self.judges, dev, tables)[-1]
                for tables in ((), self.recorded)
            )
            learned_from = [items, fingerprint(label_rows(dev)), _settings(with_verdicts)]
            keys[name] = _key([question, _settings(settings)]), _key(learned_from)
        return keys

    def _entry(self, name: str, model: Model) -> Frozen:
        members, dev = self._keys[name]
        return Frozen(
            name=name,
            criterion=self.criterion,
            round=self.round,
            model=model,
            members=members,
            dev=dev,
            items=" ".join(self.dev.marks),
        )

    def _refuse_outage(self, name: str, table: pd.DataFrame, unanswered: Flags | None) -> None:
        """A member that was out of reach would lose its weight for good."""
        parts = set(parts_of(name, self.combinations))
        asked = [judge.name for judge in self.judges if judge.name in parts and not judge.recorded]
        if unanswered is None:
            unanswered = (table["failure"] == "error").to_numpy(bool)
        on_dev = table["id"].isin(self.dev.ids)
        for member in asked:
            errors = unanswered[(on_dev & (table["judge"] == member)).to_numpy(bool)]
            if errors.sum() > _FEW_ERRORS * len(errors):
                raise StoppedError(
                    msg(
                        "'{member}' got no reply to {count:,} of its calls on dev items, so "
                        "'{judge}' was not trained. Run the same command again.",
                        member=member,
                        count=int(errors.sum()),
                        judge=name,
                    )
                )


def _settings(judge: JudgeProfile) -> Mapping[str, Any]:
    return shown_configuration(judge.configuration)


def _key(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
