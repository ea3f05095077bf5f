"""Every label that is at hand for a criterion, each with the text that it was given on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from calibrate._estimate.system_versions import label_points
from calibrate._scorecard.judges import Criterion
from calibrate._scorecard.same_text import fingerprinted, held_by
from calibrate._scorecard.versions import Sources, Version, named_sources
from calibrate.core.arrays import Flags, Floats
from calibrate.core.errors import InputError, suggest
from calibrate.core.label_queue import SKIP
from calibrate.core.messages import msg
from calibrate.core.records import Dataset
from calibrate.data.cells import quoted
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions, TableSource, source_name
from calibrate.data.questions import in_one_round
from calibrate.data.schema.dataset import dataset_of, read_dataset
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import CRITERION, QUEUE, note_column
from calibrate.data.schema.label_rows import as_labels
from calibrate.data.schema.labels import load_labels
from calibrate.ledger.label_sets import alike
from calibrate.rubrics.questions import other_question_warnings

_COLUMNS = ["id", "rater", "label", JUDGED, "picked"]


@dataclass(frozen=True)
class Found:
    """One version's labels, for each row of its samples. Not all may be random."""

    label: Floats
    picked: Flags
    """Labelled only as a dev item, or for a queue."""
    skipped: Flags
    elsewhere: Flags
    """The id has a label that was not picked, on another text."""
    shared: Flags
    """Its text may have been labelled as another version's."""
    strays: bool
    """Whether some labels under its ids are on a text that no table here holds."""


def find_labels(
    criterion: Criterion, versions: Sequence[Version], given: Sources
) -> tuple[dict[str, Found], list[str]]:
    """From the study, the versions' own tables and `given`, with warnings."""
    reader = _Reader(criterion, versions)
    tables = [
        reader.of_study,
        *reader.beside_answers(),
        *(reader.of_file(name, source) for name, source in named_sources(given)),
    ]
    rows = pd.concat(tables, ignore_index=True).astype({"picked": bool})
    return {version.name: reader.found(version, rows) for version in versions}, reader.warnings


class _Reader:
    def __init__(self, criterion: Criterion, versions: Sequence[Version]) -> None:
        self.criterion, self.versions, self.study = criterion, versions, criterion.study
        self.warnings: list[str] = []
        dataset, shown = self.study.dataset, criterion.shown
        self.shown = shown
        self.texts = {each.name: fingerprinted(each.samples, self.shown) for each in versions}
        ids = pd.concat([each.samples["id"] for each in versions])
        self.study_texts = fingerprinted(dataset.samples[dataset.samples["id"].isin(ids)], shown)
        then = criterion.findings.dataset if criterion.findings else dataset
        self.tested_texts = fingerprinted(then.samples[then.samples["id"].isin(ids)], shown)
        self.tested = _rows(then, self.tested_texts)
        """The labels as the result had them. The study's answers may be replaced since."""

    @cached_property
    def of_study(self) -> pd.DataFrame:
        """They were given on the study's samples, which is checked wherever they say."""
        study = self.study
        dataset = study.sampling.every_label if study.sampling else study.dataset
        rows = _rows(dataset, self.study_texts)
        if "answer" in self.shown and "answer" not in dataset.samples:
            return rows[:0]
        if _copied(rows, self.tested):
            self.warnings.append(
                msg(
                    "The study's labels for {name} are not used: its answers have changed since "
                    "the result, and its labels have not.",
                    name=self.criterion.name,
                )
            )
            return rows[:0]
        return rows.assign(picked=True) if study.sampling or dataset.queues else rows

    def beside_answers(self) -> Iterator[pd.DataFrame]:
        """A later version's file is often a copy of the first, with the old labels left in."""
        earlier, dataset, among = list[pd.DataFrame](), self.study.dataset, self.study.among
        for version in self.versions:
            samples = self._without_bare_labels(version)
            columns = list(samples.columns)
            if not ("label" in columns or (among and among.every_label_column(columns))):
                continue
            own = read_dataset(
                samples,
                scale=dataset.scale,
                pass_at=dataset.pass_at,
                options=DEFAULT_OPTIONS.model_copy(update={"label_words": self._words}),
                need_labels=False,
                among=among,
            )
            rows = _rows(own, self.texts[version.name])
            if any(_copied(rows, before) for before in (*earlier, self.of_study, self.tested)):
                self.warnings.append(
                    msg(
                        "The labels in the table of {version} are those of an earlier version, "
                        "though answers differ, so they are not used. If they are its own, give "
                        "them as --labels {version}=FILE.",
                        version=version.name,
                    )
                )
                continue
            earlier.append(rows)
            yield rows

    def _without_bare_labels(self, version: Version) -> pd.DataFrame:
        """Only a criterion's own file may leave out its name, and this is not that file."""
        samples, among = version.samples, self.study.among
        has_file = among and among.every[1:] and among.own.own_file and self.study.origin.labels
        is_named = note_column(CRITERION, samples.columns) in samples
        if not has_file or "label" not in samples or is_named:
            return samples
        self.warnings.append(
            msg(
                "The 'label' column of {version} is not used for {name}, since it does not say "
                "which criterion it answers.",
                version=version.name,
                name=self.criterion.name,
            )
        )
        return samples.drop(columns="label")

    def of_file(self, version: str | None, source: TableSource) -> pd.DataFrame:
        where = source_name(source, "labels")
        if version is not None and version not in self.texts:
            fix = suggest(version, self.texts)
            raise InputError(msg("There is no version '{name}'. {fix}", name=version, fix=fix))
        rows = self._read(source)
        unknown = rows[JUDGED].isna()
        texts = pd.concat([self.texts[version]] if version else self.texts.values())
        texts = texts[texts["id"].isin(rows["id"][unknown])].drop_duplicates()
        if (unclear := texts["id"][texts["id"].duplicated()]).size:
            raise InputError(
                msg(
                    "{file} does not say which text was labelled, and the versions differ under "
                    "its ids ({ids}). Say whose labels they are, as in --labels {version}={file}.",
                    file=where,
                    ids=quoted(unclear.unique()),
                    version=self.versions[-1].name,
                )
            )
        for own in () if version else (self.study_texts, self.tested_texts):
            if (unclear := texts["id"][texts["id"].isin(own["id"]) & ~held_by(texts, own)]).size:
                raise InputError(
                    msg(
                        "{file} does not say which text was labelled, and the study has other "
                        "answers under its ids ({ids}). If they are the study's labels, leave "
                        "the file out. Otherwise give it as --labels {version}={file}.",
                        file=where,
                        ids=quoted(unclear.unique()),
                        version=self.versions[-1].name,
                    )
                )
        rows[JUDGED] = rows[JUDGED].fillna(rows["id"].map(texts.set_index("id")[JUDGED]))
        fits = np.any([held_by(rows, each) for each in self.texts.values()], axis=0)
        if not fits.all():
            self.warnings.append(
                msg(
                    "{file}: {count:,} of its {total:,} labels are not used, since no version has "
                    "their id with the text that was labelled.",
                    file=where,
                    count=int((~fits).sum()),
                    total=len(rows),
                )
            )
        return rows

    @property
    def _words(self) -> dict[str, str]:
        return dict(self.study.options.label_words)

    def _read(self, source: TableSource) -> pd.DataFrame:
        dataset, among = self.study.dataset, self.study.among

        def read(options: ReadOptions) -> pd.DataFrame:
            # One file may serve every criterion, so it must say which each label answers.
            own = among and replace(among, own=replace(among.own, own_file=not among.every[1:]))
            marked = dataset.pass_at is not None
            labels = as_labels(
                *load_labels(source, dataset.scale, options, pass_mark=marked, among=own)
            )
            table = labels.table.reindex(columns=[*_COLUMNS, QUEUE])
            asked = dataset_of(dataset.samples, labels, dataset.pass_at, options)
            self.warnings += labels.warnings
            if not among:
                self.warnings += other_question_warnings(asked, self.criterion.profiles)
            picked = table["id"].isin(labels.dev_only) | table[QUEUE].notna()
            return table.astype("str").assign(picked=picked)[_COLUMNS]

        options = DEFAULT_OPTIONS.model_copy(update={"label_words": self._words})
        try:
            return in_one_round(read, options)
        except InputError:
            if not self.study.options.columns:
                raise
        # It may be laid out as the study's own labels are.
        return in_one_round(
            read, options.model_copy(update={"columns": self.study.options.columns})
        )

    def found(self, version: Version, rows: pd.DataFrame) -> Found:
        dataset, ids = self.study.dataset, version.samples["id"]
        rows = rows[rows["id"].isin(ids)]
        is_own = held_by(rows, self.texts[version.name])
        if "answer" in self.shown and "answer" not in version.samples:
            # Its answers may be in a column that we do not know, and differ from those labelled.
            is_own &= ~rows[JUDGED].astype("str").str.contains(" answer:", na=False).to_numpy(bool)
        own, others = rows[is_own], rows[~is_own & ~rows["picked"]]
        given = own[own["label"] != SKIP]
        labels = given.drop_duplicates(["id", "rater"])[["id", "rater", "label"]]
        label = label_points(Dataset(version.samples, labels, dataset.scale, dataset.pass_at))
        tables = [each for name, each in self.texts.items() if name != version.name]
        tables += [self.study_texts]
        # A table that holds the whole of this version is the same version again.
        same = [held_by(self.texts[version.name], each) for each in tables]
        explained = np.any([held_by(others, each) for each in tables], axis=0)
        has = partial(_has, ids)
        return Found(
            label,
            picked=has(given) & ~has(given[~given["picked"]]),
            skipped=has(own) & ~has(given),
            elsewhere=has(others),
            shared=np.any([np.zeros(len(ids), bool), *(s for s in same if not s.all())], axis=0),
            strays=not explained.all(),
        )


def _has(ids: "pd.Series[str]", rows: pd.DataFrame) -> Flags:
    return ids.isin(rows["id"]).to_numpy()


def _rows(dataset: Dataset, texts: pd.DataFrame) -> pd.DataFrame:
    """The labels of a data set whose samples have these `texts`."""
    rows = dataset.labels.astype("str").merge(texts, on="id")
    samples = dataset.samples
    dev = samples["id"][samples["split"] == "dev"] if "split" in samples else samples["id"][:0]
    return rows.assign(picked=rows["id"].isin(dev))[_COLUMNS]


def _copied(rows: pd.DataFrame, before: pd.DataFrame) -> bool:
    """Whether answers have changed under some labels, and hardly any of those labels has."""
    both = rows.merge(before, on="id", suffixes=("", "_then"))
    if (same_rater := both["rater"] == both["rater_then"]).any():
        both = both[same_rater]
    changed = both[both[JUDGED] != both[f"{JUDGED}_then"]]
    return bool(len(changed)) and alike([*changed["label"]], [*changed["label_then"]])
