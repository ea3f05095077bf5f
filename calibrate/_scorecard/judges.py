"""Each criterion of a study, with the judge that will answer it and how far that is trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from calibrate._certify.overview import Overview
from calibrate._certify.result import Result
from calibrate._check.changes import changes_since
from calibrate._check.validity import objections, withdrawals
from calibrate._deploy.deployed_judge import DeployedJudge
from calibrate._deploy.load_judge import load_judge
from calibrate._scorecard.same_text import TEXT_COLUMNS, in_study
from calibrate._scorecard.versions import Version
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.core.records import JudgeProfile, Verdicts
from calibrate.ensembles.recipe import parts_of
from calibrate.judges.registry import profile_of
from calibrate.metrics.calls import verdict_codes
from calibrate.metrics.items import decision_scale
from calibrate.report.standings import standings
from calibrate.results.findings import Findings
from calibrate.results.result_file import criteria_in
from calibrate.results.scorecard import Standing
from calibrate.results.sources import ResultSource, findings_of
from calibrate.rubrics.rubric import load_rubric
from calibrate.study.load import Study, criteria_of, load_study

Results = ResultSource | Overview


@dataclass(frozen=True)
class Criterion:
    name: str
    study: Study
    findings: Findings | None
    judge: str
    deployed: DeployedJudge | None
    """None for a judge whose verdicts on these very answers are recorded in the study."""
    objections: tuple[str, ...]
    lapse: Standing | None = None
    """What became of its certificate, if it had one that is `expired` or `withdrawn`."""

    @property
    def standing(self) -> Standing:
        return (self.lapse or "uncertified") if self.objections else "certified"

    @property
    def rubric(self) -> str | None:
        """A built-in one's name, or a path."""
        own = self.deployed.asked.values() if self.deployed else ()
        return self.study.rubric or next((config.rubric for config in own), None)

    @property
    def shown(self) -> set[str]:
        """The columns whose text it is about."""
        rubric, scale = self.rubric, self.study.dataset.scale
        return {*(load_rubric(rubric).shown_columns(scale) if rubric else TEXT_COLUMNS)}

    @property
    def profiles(self) -> list[JudgeProfile]:
        if self.deployed:
            return list(self.deployed.profiles.values())
        return list(recorded_by(self.study, self.judge).judges)


def read_studies(path: str | PathLike[str]) -> list[Study]:
    """One for each criterion. None needs a label."""
    names: Sequence[str | None] = criteria_of(path) or [None]
    studies = [load_study(path, criterion=name, labels_to_come=True) for name in names]
    for study in studies:
        if decision_scale(study.dataset).task != "binary":
            raise InputError(
                msg(
                    "{path}: a scorecard gives pass rates, and the scale here is {scale}. Give "
                    "grades a `pass_at`; for pairs, use `calibrate estimate`.",
                    path=study.path,
                    scale=study.dataset.scale,
                )
            )
    return studies


def with_judges(
    studies: Sequence[Study],
    result: Results | None,
    wanted: Sequence[str],
    versions: Sequence[Version],
) -> list[Criterion]:
    """`wanted` names judges to prefer, each as `NAME` or `CRITERION=NAME`."""
    known = [
        form
        for study in studies
        for name in _every_judge(study)
        for form in (name, *([f"{study.criterion}={name}"] if study.criterion else []))
    ]
    for name in wanted:
        if name not in known:
            fix = suggest(name, dict.fromkeys(known))
            raise InputError(msg("The study has no judge '{name}'. {fix}", name=name, fix=fix))
    results = [_result_for(study, result) for study in studies]
    if result is not None and not any(results):
        raise InputError(
            msg(
                "The result is about none of the study's criteria. Give the folder that "
                "`calibrate run` wrote for this study."
            )
        )
    return [
        _criterion(study, own, wanted, versions)
        for study, own in zip(studies, results, strict=True)
    ]


def recorded_by(study: Study, judge: str) -> Verdicts:
    return next(
        Verdicts(each.table, (profile,))
        for each in study.recorded
        for profile in each.judges
        if profile.name == judge
    )


def _result_for(study: Study, given: Results | None) -> Result | None:
    """None where the criterion was not tested. A result is for its own criterion alone."""
    result = given.get(study.criterion or "") if isinstance(given, Overview) else given
    if isinstance(result, str | PathLike):
        folder = Path(result).expanduser()
        if study.criterion and (folder / study.criterion).is_dir():
            folder /= study.criterion
        elif study.criterion and criteria_in(folder):
            return None
        result = Result.load(folder)
    if result is None or (study.criterion and result.findings.result.criterion != study.criterion):
        return None
    return Result(result.findings, result.folder)


def _criterion(
    study: Study, result: Result | None, wanted: Sequence[str], versions: Sequence[Version]
) -> Criterion:
    findings = findings_of(result) if result else None
    tested = findings.result.judges if findings else {}
    covered = not study.recorded or all(in_study(each, study).all() for each in versions)
    asked = {config.name for config in study.judges}
    own = [name.removeprefix(f"{study.criterion}=") for name in sorted(wanted, key=len)[::-1]]
    order = [name for name in own if name in _every_judge(study)] or [*_ranked(study, findings)]

    def can_run(name: str) -> bool:
        made_of = set(parts_of(name, study.combined)).intersection(study.names)
        return (
            (name in asked or name in tested)
            if made_of <= asked
            else name in study.names and covered
        )

    found = []
    for name in filter(can_run, dict.fromkeys(order)):
        found.append(_with_judge(study, result if name in tested else None, name))
        if not found[-1].objections or not (name in tested and tested[name].certified):
            break
    if not found:
        raise InputError(
            msg(
                "{path}: '{name}' cannot judge these answers. Recorded verdicts serve only for the "
                "study's own samples, and a combined judge needs a --result. Add a judge that can "
                "be asked, such as a model or a python/ function.",
                path=study.path,
                name=order[0],
            )
        )
    return next((each for each in found if not each.objections), found[0])


def _every_judge(study: Study) -> list[str]:
    return [*study.names, *(each.name for each in study.combined)]


def _ranked(study: Study, findings: Findings | None) -> Iterator[str]:
    """The best of the result first. Without one, the study's own order."""
    tested = standings(findings.result) if findings and not findings.result.waiting else []
    names = [
        *(each.name for each in tested),
        *(study.policy.candidates or ()),
        *_every_judge(study),
    ]
    return (name for name in names if name in _every_judge(study))


def _with_judge(study: Study, result: Result | None, judge: str) -> Criterion:
    recorded = any(each.name == judge for table in study.recorded for each in table.judges)
    if result is None or result.findings.result.waiting:
        reasons: list[str] = [
            msg("It has not been tested, or its result was not given (--result).")
        ]
        deployed = None if recorded else _untested(study, judge, reasons)
    else:
        deployed = None
        if not recorded:
            deployed = load_judge(result, study=study.path, judge=judge, allow_uncertified=True)
        reasons = list(deployed.objections) if deployed else _objections(study, result, judge)
        if partial := result.findings.result.judge(judge).partial:
            reasons.append(
                msg(
                    "It is certified only on the {share:.0%} of items that it is sure of, and a "
                    "rate needs its verdict on all.",
                    share=partial.share,
                )
            )
    rubrics = [config.rubric for config in deployed.asked.values()] if deployed else []
    name = study.criterion or (load_rubric(rubrics[0]).name if rubrics else None)
    name = name or str(recorded_by(study, judge).judges[0].factors.get("rubric", judge))
    findings = result.findings if result and not result.findings.result.waiting else None
    lapse = _lapse(study, result, judge) if result and findings and reasons else None
    return Criterion(name, study, findings, judge, deployed, tuple(reasons), lapse)


def _lapse(study: Study, result: Result, judge: str) -> Standing | None:
    tested = result.findings.result
    if (certificate := tested.judge(judge).certificate) is None:
        return None
    if withdrawals(result, tested, judge, study.path):
        return "withdrawn"
    return "expired" if certificate.expired else None


def _objections(study: Study, result: Result, judge: str) -> list[str]:
    findings = result.findings
    judged = findings.result.judge(judge)
    reasons = objections(judged, allow_escalation=True)
    if judged.certificate:
        # As `check` reads it: a study that needs no labels leaves repeated texts ungrouped.
        strict = load_study(study.path, criterion=study.criterion, only=judge)
        reasons += withdrawals(result, findings.result, judge, study.path)
        reasons += changes_since(judged.certificate, strict, judge, findings)
    return reasons


def _untested(study: Study, judge: str, reasons: Sequence[str]) -> DeployedJudge:
    [config] = [each for each in study.judges if each.name == judge]
    profile = profile_of(config)
    verdict_codes(study.dataset, profile)  # Grades with no pass mark are refused before any call.
    return DeployedJudge(
        name=judge,
        asked={judge: config},
        profiles={judge: profile},
        combined={},
        sources={},
        source="agreement",
        min_confidence=0.0,
        always_shown=(),
        never_shown=(),
        scale=study.dataset.scale,
        pass_at=study.dataset.pass_at,
        options=study.options,
        answered_by={},
        expires_on=None,
        objections=tuple(reasons),
        allow_uncertified=True,
    )
