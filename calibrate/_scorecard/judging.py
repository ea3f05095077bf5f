"""Every criterion's judge on every version, in one session and so within one budget."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._deploy.deployed_judge import ScoringRun
from calibrate._deploy.score import pool_replies
from calibrate._estimate.system_versions import version_of
from calibrate._run.asking import prefix_of
from calibrate._run.dry_run import Preview, preview_of
from calibrate._scorecard.judges import Criterion, recorded_by
from calibrate._scorecard.versions import Version
from calibrate.core.arrays import Floats
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Usage
from calibrate.core.scored_columns import UNSURE_VERDICT
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Sample
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.store import STORE_NAME, Store

_RANKING = ("precision@", "recall@", "mrr", "ndcg")


@dataclass(frozen=True)
class Said:
    """What a judge said of one version, for each row of its samples."""

    verdict: Floats
    """1 for a pass, 0 for a fail, and NaN where it gave none."""
    reasons: Sequence[str | None]
    measures: Mapping[str, Floats]


@dataclass(frozen=True)
class Judging:
    """One criterion, judged."""

    criterion: Criterion
    """With any objection that arose while it ran."""
    said: dict[str, Said]
    usage: dict[str, Usage]
    warnings: list[str]


def check_answers(criteria: Sequence[Criterion], versions: Sequence[Version]) -> None:
    for criterion in criteria:
        for version in versions:
            try:
                if criterion.deployed:
                    criterion.deployed.check(_shown(criterion, version))
            except InputError as error:
                raise InputError(
                    msg("{name}: {error}", name=version.name, error=error.args[0])
                ) from None


def judge_all(
    criteria: Sequence[Criterion], versions: Sequence[Version], folder: Path, options: RunOptions
) -> list[Judging]:
    queued = [each.findings for each in criteria if each.findings and each.findings.result.queue]
    with (
        pool_replies(queued[0], criteria[0].study.path) if queued else nullcontext() as pool,
        Store(folder / STORE_NAME, pool) as store,
        Runner(list(_configs(criteria)), store, options) as runner,
    ):
        # All at once, so that batches run side by side.
        rows = _first_rows(criteria, versions)
        runner.fetch([each for name in rows for each in runner.workloads(rows[name], [name])])
        runner.raise_if_stopped()
        return [
            _asked(each, versions, runner.part(prefix_of(each.study)))
            if each.deployed
            else _recorded(each, versions)
            for each in criteria
        ]


def preview(
    criteria: Sequence[Criterion], versions: Sequence[Version], folder: Path, options: RunOptions
) -> Preview:
    path, rows = folder / STORE_NAME, _first_rows(criteria, versions)
    configs = [config for config in _configs(criteria) if config.name in rows]
    with Store(path if path.exists() else None) as store:
        counted = store.batched_keys()
        judges = [preview_of(each, rows[each.name], store, counted, options) for each in configs]
    later = msg("A cascade's later judges are not counted: they are asked only where needed.")
    return Preview(judges, [later] if len(configs) < len(list(_configs(criteria))) else [])


def _configs(criteria: Sequence[Criterion]) -> Iterator[JudgeConfig]:
    for each in criteria:
        for config in each.deployed.running if each.deployed else ():
            yield config.model_copy(update={"name": prefix_of(each.study) + config.name})


def _first_rows(
    criteria: Sequence[Criterion], versions: Sequence[Version]
) -> dict[str, list[Sample]]:
    """The samples for each judge that sees them all."""
    return {
        prefix_of(each.study) + name: [
            row for version in versions for row in each.deployed.shown(_shown(each, version))
        ]
        for each in criteria
        if each.deployed
        for name in sorted(each.deployed.always_asked(each.judge))
    }


def _shown(criterion: Criterion, version: Version) -> pd.DataFrame:
    """A function may put all that it is given in its prompt, so it is given no label."""
    study, samples = criterion.study, version.samples
    columns = study.among.every_label_column(list(samples.columns)) if study.among else []
    hidden = ["label", *(name for name in columns if name not in study.dataset.samples)]
    return samples.drop(columns=hidden, errors="ignore")


def _asked(criterion: Criterion, versions: Sequence[Version], runner: Runner) -> Judging:
    deployed = criterion.deployed
    assert deployed
    always = sorted(deployed.always_asked(criterion.judge))
    run, said = ScoringRun(deployed, runner, always), {}
    for version in versions:
        samples = _shown(criterion, version)
        table = run.judge(samples)
        verdict = table["verdict"].fillna(table[UNSURE_VERDICT]).map({"pass": 1.0, "fail": 0.0})
        marked = (
            _measures(runner.read(name, deployed.shown(samples), count=False), samples)
            for name in always
        )
        measures: dict[str, Floats] = next(filter(None, marked), {})
        said[version.name] = Said(
            np.asarray(verdict, float), _texts(table["explanation"]), measures
        )
    profiles = {name: runner.profile(name) for name in deployed.asked}
    return Judging(
        replace(criterion, objections=(*dict.fromkeys([*criterion.objections, *run.objections]),)),
        said,
        {name: profile.usage for name, profile in profiles.items() if profile.usage},
        [warning for profile in profiles.values() for warning in profile.warnings],
    )


def _recorded(criterion: Criterion, versions: Sequence[Version]) -> Judging:
    verdicts, dataset = recorded_by(criterion.study, criterion.judge), criterion.study.dataset
    table = verdicts.table
    table = table[(table["judge"] == criterion.judge) & table["probe"].isna()]
    reasons = table["explanation"].astype("str").groupby(table["id"].astype("str")).first()
    said = {}
    for version in versions:
        own = Dataset(version.samples, dataset.labels[:0], dataset.scale, dataset.pass_at)
        said[version.name] = Said(
            version_of(own, verdicts).outcomes.verdict,
            _texts(version.samples["id"].map(reasons)),
            _measures(iter(table[["id", "details"]].to_dict("records")), version.samples),  # type: ignore[arg-type]
        )
    return Judging(criterion, said, {}, [])


def _texts(cells: "pd.Series[str]") -> list[str | None]:
    return [cell if isinstance(cell, str) else None for cell in cells]


def _measures(calls: Iterator[Json], samples: pd.DataFrame) -> dict[str, Floats]:
    """Each item's ranking measures, as the mean over its calls."""
    rows = [
        {"id": call["id"], **json.loads(call["details"]).get("measures", {})}
        for call in calls
        if isinstance(call["details"], str)
    ]
    if not rows:
        return {}
    means = pd.DataFrame(rows).groupby("id").mean().reindex(samples["id"])
    names = [name for kind in _RANKING for name in means.columns if name.startswith(kind)]
    return {name: np.asarray(means[name], float) for name in names}
