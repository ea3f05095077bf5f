"""What a result is about: its criterion, its files and its judges' settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibrate.core.messages import Message, listed, msg
from calibrate.core.records import JudgeProfile
from calibrate.results.findings import Findings
from calibrate.results.origin import Origin, file_name, shown_path
from calibrate.results.study import StudyResult

_MAX_FILES = 3


@dataclass(frozen=True)
class Subject:
    study: StudyResult
    origin: Origin = field(default_factory=Origin)
    profiles: Mapping[str, JudgeProfile] = field(default_factory=dict)
    folder: str | None = None
    """Where the result is saved."""
    spare: int = 0
    """The test samples that have no label yet."""
    has_split: bool = False

    @classmethod
    def of(cls, findings: Findings, folder: Path | None = None, *, text: bool = True) -> "Subject":
        samples, where = findings.dataset.samples, shown_path(folder)
        spare = samples.drop(index=findings.dataset.labelled_samples.index)
        return cls(
            findings.result,
            findings.origin if text else findings.origin.for_sharing(),
            {judge.name: judge for judge in findings.verdicts.judges},
            where if text or where is None else file_name(where),
            int((spare["split"] != "dev").sum()) if "split" in spare else len(spare),
            "split" in samples,
        )

    @property
    def from_study(self) -> bool:
        """Whether `run` made it, and not `certify`. An older result tells only by its judges."""
        asked = any(not judge.recorded for judge in self.profiles.values())
        return self.origin.study is not None or asked or self.study.dev_only

    @property
    def criterion(self) -> str | None:
        """The name that the study or the labels give it, or else that of the judges' one rubric."""
        rubrics = {judge.factors.get("rubric") for judge in self.profiles.values()} - {None}
        shared = file_name(str(rubrics.pop())) if len(rubrics) == 1 else None
        return self.study.criterion or self.origin.criterion or shared

    @property
    def short_names(self) -> list[str]:
        """What tells its tab from another report's."""
        samples = [*map(file_name, self.origin.samples[:1])]
        # Many a file is called samples.jsonl, so the study or the result's folder is named too.
        place = file_name(self.origin.study or self.folder or "")
        repeats = any(Path(name).stem == place for name in samples)
        names = [self.criterion or self.origin.label_column, *samples, None if repeats else place]
        return list(filter(None, names))


def about_data(subjects: Sequence[Subject]) -> Iterator[tuple[Message, str]]:
    """Names and values for the top of a page, of one result or of an overview's."""
    origins = [each.origin for each in subjects]
    one = len(subjects) == 1
    known: dict[Message, list[str | None]] = {
        msg("Criterion"): [subjects[0].criterion] if one else [],
        msg("Samples"): [path for each in origins for path in each.samples],
        msg("Rows read"): [each.rows for each in origins],
        msg("Labels file"): [each.labels for each in origins],
        msg("Label column"): [origins[0].label_column] if one else [],
        msg("Verdicts"): [path for each in origins for path in each.verdicts],
        msg("Study"): [each.study for each in origins],
    }
    for name, values in known.items():
        found = list(dict.fromkeys(filter(None, values)))
        if more := len(found[_MAX_FILES:]):
            first = listed(found[:_MAX_FILES])
            yield name, msg("{names} and {more:,} more", names=first, more=more)
        elif found:
            yield name, listed(found)
