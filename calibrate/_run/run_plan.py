"""The checks and preparation that `run` and `dry_run` share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate._certify.preflight import check_design, check_judges
from calibrate._run.outage import Outage
from calibrate._run.passed_rows import with_passed_marked
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError
from calibrate.core.messages import message_of, msg, sentences
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.ensembles.model import Model
from calibrate.ensembles.profiles import combined_profiles
from calibrate.ensembles.recipe import parts_of
from calibrate.ensembles.training import Training
from calibrate.ensembles.verdicts import with_combined
from calibrate.judges.interface import Sample
from calibrate.judges.registry import profile_of
from calibrate.ledger.entries import Entry
from calibrate.ledger.file import Ledger, ledger_in, read_ledger
from calibrate.ledger.recording import seen_from
from calibrate.ledger.stored_trials import stored_entries
from calibrate.ledger.tries import Attempt, Tries
from calibrate.queues.progress import at_look
from calibrate.runner.run_state import RunOptions
from calibrate.runner.store import STORE_NAME
from calibrate.runner.verdict_frames import join_frames, rows_without_labels
from calibrate.study.load import Study, load_study


@dataclass(frozen=True)
class RunPlan:
    study: Study
    dataset: Dataset
    """What the result is about: the study's own, or its dev items alone."""
    rows: list[Sample]
    """The samples that are to be judged: those with labels, and any queue's pool."""
    asked: tuple[JudgeProfile, ...]
    dev_only: bool
    unlabelled_too: bool = False
    """Whether the verdicts also serve to choose what is labelled."""
    advice: tuple[str, ...] = ()
    round: str | None = None

    @property
    def store_path(self) -> Path:
        """Studies in one folder share a store, so renaming one forgets nothing."""
        return self.study.path.parent / STORE_NAME

    @property
    def ledger_path(self) -> Path:
        return ledger_in(self.study.path.parent)

    def attempt(self, round_name: str | None) -> Attempt:
        study = self.study
        labels_file = seen_from(self.ledger_path, study.labels_path)
        return Attempt(study.dataset, labels_file, study.policy, round_name, dev_only=self.dev_only)

    @property
    def recorded(self) -> list[JudgeProfile]:
        return [judge for verdicts in self.study.recorded for judge in verdicts.judges]

    @cached_property
    def training(self) -> Training:
        study, judges = self.study, [*self.asked, *self.recorded]
        tables = self.recorded_tables()
        return Training(
            study.path, study.criterion, study.dataset, study.combined, judges, tables, self.round
        )

    def _combined(self, models: Mapping[str, Model]) -> list[JudgeProfile]:
        judges, tables = [*self.asked, *self.recorded], self.recorded_tables()
        return combined_profiles(self.study.combined, judges, self.dataset, tables, models)

    @property
    def unfinished_path(self) -> Path:
        """Tries that an outage cut short wait here, and reach the ledger with the next result."""
        return self.store_path.with_name(f".{STORE_NAME}-unfinished")

    def inherited_tries(self) -> list[Entry]:
        """Those that count, though the ledger may not have them yet."""
        return [*stored_entries(self.store_path), *read_ledger(self.unfinished_path)]

    def with_combined(self, asked: Verdicts, unanswered: Flags | None = None) -> Verdicts:
        """A trained judge is fitted and frozen the first time. On dev, it is cross-validated."""
        training, ids = self.training, [row["id"] for row in self.rows]
        if self.dev_only:
            models, held_out = training.cross_validated(asked)
        else:
            models, held_out = training.fitted(asked, unanswered), {}
        return with_combined(self.dataset, asked, self._combined(models), ids, held_out)

    def recorded_tables(self) -> list[pd.DataFrame]:
        tables = (verdicts.table for verdicts in self.study.recorded)
        return [table[table["id"].isin(self.dataset.samples["id"])] for table in tables]

    def check_design(self, round_name: str | None) -> list[str]:
        """Refuse what does not fit, and return the warnings for the start. No store is made."""
        trained = self.training.check(dev_only=self.dev_only)
        judges = [*self.asked, *self.recorded, *self._combined(self.training.frozen())]
        if self.unlabelled_too:
            check_judges(self.dataset, judges, self.study.policy)
            return [*self.dataset.warnings, *self.advice, *trained]
        recorded = join_frames(self.recorded_tables()) if self.study.recorded else None
        ledger = Ledger([*read_ledger(self.ledger_path), *self.inherited_tries()])
        history = Tries(ledger, self.attempt(round_name), judges, recorded).history()
        policy, slices = self.study.policy, self.study.slices
        warnings = check_design(self.dataset, judges, policy, slices=slices, history=history)
        return [*self.dataset.warnings, *([] if self.dev_only else warnings), *trained]


def plan_run(
    path: Study | str | PathLike[str], split: str | None, options: RunOptions, *, early_stop: bool
) -> RunPlan:
    """Check the options and the study."""
    _check_options(split, options, early_stop)
    study = path if isinstance(path, Study) else load_study(path)
    if early_stop and study.policy.escalate:
        raise InputError(
            msg(
                "{path}: with 'escalate', a judge that misses the policy may still pass on a "
                "share of the items, so none can be stopped early. Leave out --early-stop.",
                path=study.path,
            )
        )
    if study.between.serves(options.round) and not split:
        return _plan_between(study, early_stop, options.round)
    if study.sampling and not split:
        if early_stop:
            raise InputError(
                msg(
                    "{path}: with 'sampling', every judge's verdicts on the whole pool choose the "
                    "labels, so none can be stopped early. Leave out --early-stop.",
                    path=study.path,
                )
            )
        return plan_pool(study, options.round)
    dataset, labelled = study.dataset, study.dataset.labelled_samples
    if split:
        if "split" not in labelled or not (labelled["split"] == "dev").any():
            raise InputError(
                msg(
                    "{path}: no labelled sample has 'dev' in a 'split' column. `calibrate split` "
                    "adds one.",
                    path=study.path,
                )
            )
        labelled = labelled[labelled["split"] == "dev"]
        labels = dataset.labels[dataset.labels["id"].isin(labelled["id"])]
        dataset = replace(
            dataset,
            samples=labelled.drop(columns="split").reset_index(drop=True),
            labels=labels.reset_index(drop=True),
            queues=frozenset(),
            skipped=frozenset(),
            look=None,
        )
    asked = tuple(profile_of(config) for config in study.judges)
    rows = rows_without_labels(labelled, study.dataset.labels)
    rows = with_passed_marked(rows, study)
    return RunPlan(study, dataset, rows, asked, dev_only=bool(split), round=options.round)


def plan_asking(study: Study, ids: list[str], round_name: str | None = None) -> RunPlan:
    """To ask the judges about these samples, labelled or not, and any to be trained on."""
    dataset = study.dataset
    every_label = study.sampling.every_label if study.sampling else dataset
    asked = tuple(profile_of(config) for config in study.judges)
    plan = RunPlan(study, dataset, [], asked, dev_only=False, unlabelled_too=True, round=round_name)
    wanted = dataset.samples["id"].isin([*ids, *plan.training.ids_to_ask()])
    return replace(plan, rows=rows_without_labels(dataset.samples[wanted], every_label.labels))


def only_judges(study: Study, names: list[str]) -> Study:
    """The study with these judges and their members alone, none of them a candidate."""
    known = [*study.names, *(each.name for each in study.combined)]
    for name in set(names).difference(known):
        raise study.unknown_judge(name, known)
    needed = {part for name in names for part in parts_of(name, study.combined)}
    return replace(
        study,
        judges=tuple(each for each in study.judges if each.name in needed),
        names=tuple(name for name in study.names if name in needed),
        combined=tuple(each for each in study.combined if each.name in needed),
        policy=study.policy.model_copy(update={"candidates": []}),
    )


def untrained(study: Study) -> Study:
    """The study without the judges that need dev labels, for choosing those labels."""
    trained = {each.name for each in study.combined if each.trained}
    names = [*study.names, *(each.name for each in study.combined)]
    kept = [name for name in names if trained.isdisjoint(parts_of(name, study.combined))]
    return only_judges(study, kept) if trained else study


def _plan_between(study: Study, early_stop: bool, round_name: str | None) -> RunPlan:
    """To ask the judges of the study's `between` queue about its pool."""
    kept = study.between
    assert kept.queue is not None
    assert kept.queue.between is not None
    notice = msg(
        "This run is about the queue in {path}, and certifies nothing. Delete that file to "
        "certify again.",
        path=kept.path,
    )
    dataset = at_look(kept.every_label, kept.queue)
    dataset = replace(dataset, warnings=(*dataset.warnings, notice))
    try:
        if early_stop:
            raise InputError(msg("No judge can be stopped early here. Leave out --early-stop."))
        narrowed = only_judges(study, kept.queue.between.judges)
    except InputError as error:
        raise InputError(sentences(message_of(error), notice)) from None
    ids = [*kept.queue.pool, *dataset.labels["id"]]
    return plan_asking(replace(narrowed, dataset=dataset, sampling=None), ids, round_name)


def plan_pool(study: Study, round_name: str | None = None) -> RunPlan:
    """To ask the judges about the pool of the study's `sampling`, and its labelled dev items."""
    assert study.sampling is not None
    plan = plan_asking(study, [*study.sampling.pool, *study.dataset.labels["id"]], round_name)
    plan = replace(plan, rows=with_passed_marked(plan.rows, study))
    judges = len(study.names) + len(study.combined)
    if study.sampling.queue or judges == 1 or study.policy.candidates:
        return plan
    advice = msg(
        "The policy has no `candidates`, so its {judges} judges share the error rate, which takes "
        "more labels. Put them in order before the queue is drawn: `calibrate labels next --study "
        "STUDY --disagreements` and then `calibrate run --split dev` help with that.",
        judges=judges,
    )
    return replace(plan, advice=(advice,))


def with_queue(study: Study, verdicts: Verdicts, outage: Outage) -> Study:
    """The study with its queue, which is drawn if this is the first time."""
    assert study.sampling is not None
    if study.sampling.queue is None and outage.is_wide:
        raise outage.stop(msg("The queue would be shaped by that for good, so none was drawn."))
    sampling = study.sampling.drawn(verdicts, study.policy)
    return replace(study, sampling=sampling, dataset=sampling.dataset())


def _check_options(split: str | None, options: RunOptions, early_stop: bool) -> None:
    if split not in (None, "dev"):
        raise InputError(
            msg("--split takes 'dev', and got '{split}'. Leave it out for a full run.", split=split)
        )
    options.check()
    if early_stop and options.batch:
        raise InputError(
            msg(
                "--early-stop needs each few verdicts before it asks for more, and a batch can "
                "take a day. Choose --early-stop or --batch."
            )
        )


def check_out(out: str | PathLike[str] | None) -> None:
    """Refuse a result folder that could not be written, before anything is paid for."""
    if out is None:
        return
    folder = Path(out).expanduser().absolute()
    existing = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            msg("{out}: no result can be saved there. Give --out a writable folder.", out=out)
        )
