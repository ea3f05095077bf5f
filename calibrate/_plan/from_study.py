"""A study as the setting of a plan. Stored replies are read, and no judge is called."""

from dataclasses import replace
from os import PathLike

import numpy as np

from calibrate._plan.label_plan import Setting
from calibrate._plan.pools import ImaginedPool, Pool, RealPool
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.policy import check_candidates
from calibrate.core.records import Verdicts
from calibrate.ensembles.profiles import combined_profiles
from calibrate.ensembles.training import Training
from calibrate.ensembles.verdicts import with_combined
from calibrate.judges.registry import profile_of
from calibrate.metrics.items import decision_scale
from calibrate.metrics.judged import judged_on
from calibrate.queues.pool import JudgedPool, in_split, random_pool
from calibrate.runner.runner import Runner
from calibrate.runner.store import STORE_NAME, Store
from calibrate.runner.verdict_frames import join_frames, rows_without_labels, verdict_frame
from calibrate.study.every_criterion import load_studies
from calibrate.study.load import Study, load_study
from calibrate.study.sampling import Sampling

_JUDGED = 0.95
"""The part of the pool that a judge must have answered. A few calls may fail for good."""


def study_setting(
    path: str | PathLike[str], accuracy: float, pass_rate: float, criterion: str | None = None
) -> Setting:
    """For one criterion, on the queue that it shares with the others."""
    study = load_study(path, criterion=criterion)
    if study.criterion is None:
        return _setting(study, accuracy, pass_rate)
    settings = {each.criterion: _setting(each, accuracy, pass_rate) for each in load_studies(path)}
    own = settings.pop(study.criterion)
    if isinstance(own.pools, ImaginedPool):
        return replace(own, pools=replace(own.pools, criteria=len(settings) + 1))
    random = np.random.default_rng(0)
    pool = replace(own.pools.pool, beside=[each.pools(random) for each in settings.values()])
    return replace(own, pools=replace(own.pools, pool=pool))


def _setting(study: Study, accuracy: float, pass_rate: float) -> Setting:
    """With the pool's real verdicts if every judge has seen it, and imagined ones otherwise."""
    dataset, sampling, policy = study.dataset, study.sampling, study.policy
    names = [*study.names, *(each.name for each in study.combined)]
    check_candidates(policy, names)
    ids = sorted(sampling.pool if sampling else random_pool(dataset, Sampling().pool, 0))
    asked_about = list(dict.fromkeys([*ids, *dataset.labels["id"]]))
    verdicts = _stored_verdicts(study, asked_about)
    imagined = Setting(
        ImaginedPool(decision_scale(dataset), accuracy, pass_rate, len(names), items=len(ids)),
        policy,
        judges=len(names),
        pool=len(ids),
        dev_labels=int(in_split(dataset.samples, "dev").isin(dataset.labels["id"]).sum()),
        unjudged=_unjudged(verdicts, ids),
        drawn_size=sampling.queue.size if sampling and sampling.queue else None,
    )
    if imagined.unjudged or not ids:
        return imagined
    recorded = [each.table for each in study.recorded]
    training = Training(
        study.path, study.criterion, dataset, study.combined, verdicts.judges, recorded
    )
    try:
        models = training.fitted(verdicts, keep=False)
    except (InputError, StoppedError):  # The dev labels, or the replies on them, are still to come.
        return replace(imagined, unjudged=tuple(training.to_fit()))
    combined = combined_profiles(study.combined, verdicts.judges, dataset, recorded, models)
    verdicts = with_combined(dataset, verdicts, combined, asked_about)
    pool = JudgedPool.of(dataset, verdicts, policy, ids)
    first, *rivals = pool.codes
    candidate = judged_on(dataset, verdicts, pool.items, [first])[first]
    real = Pool(candidate, [pool.codes[name] for name in rivals], pool.slices)
    return replace(imagined, pools=RealPool(real, accuracy), candidate=first)


def _stored_verdicts(study: Study, ids: list[str]) -> Verdicts:
    """A call that has no stored reply reads as an error."""
    samples, path = study.dataset.samples, study.path.parent / STORE_NAME
    every_label = study.sampling.every_label if study.sampling else study.dataset
    rows = rows_without_labels(samples[samples["id"].isin(ids)], every_label.labels)
    with Store(path if path.exists() else None) as store:
        runner = Runner(study.judges, store)
        asked = [verdict_frame(runner.read(each.name, rows, count=False)) for each in study.judges]
    profiles = {each.name: profile_of(each) for each in study.judges}
    profiles |= {judge.name: judge for each in study.recorded for judge in each.judges}
    table = join_frames([*asked, *(each.table for each in study.recorded)])
    return Verdicts(table, tuple(profiles[name] for name in study.names))


def _unjudged(verdicts: Verdicts, ids: list[str]) -> tuple[str, ...]:
    table = verdicts.table
    answered = table[table["id"].isin(ids) & ~table["failure"].isin(["error", "missing"])]
    counts = answered.groupby("judge", observed=True)["id"].nunique()
    return tuple(j.name for j in verdicts.judges if counts.get(j.name, 0) < _JUDGED * len(ids))
