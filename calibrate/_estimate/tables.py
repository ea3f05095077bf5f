"""Read one judge's verdicts on many items and labels on a few. The samples are optional."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import all_of, msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import BINARY, Scale
from calibrate.core.scored_columns import QUEUE, UNSURE_VERDICT
from calibrate.data.cells import quoted
from calibrate.data.column_names import SAMPLES, TEXTS
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import ReadOptions, TableSource, source_name
from calibrate.data.questions import in_one_round
from calibrate.data.schema.dataset import dataset_of, refuse_labels_of_other_text
from calibrate.data.schema.judged_text import fingerprints_in
from calibrate.data.schema.label_rows import Labels
from calibrate.data.schema.labels import read_labels
from calibrate.data.schema.samples import load_samples, samples_frame, with_other_id
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.data.sources import load_table, with_rows_for_each
from calibrate.data.table import Table, check_named_columns, matching_column, with_our_names
from calibrate.rubrics.questions import other_question_warnings

_ITEM_COLUMNS = ("group", "split", QUEUE)


@dataclass(frozen=True)
class TableSettings:
    """What the user said about the tables."""

    judge: str | None
    scale: str | None
    pass_at: int | None
    judge_scale: str | None
    judge_pass_at: int | None
    score_threshold: float | None
    options: ReadOptions
    slices: tuple[str, ...] = ()


def read_scored(
    labels: "TableSource | None",
    verdicts: TableSource,
    samples: "TableSource | None",
    settings: TableSettings,
    baseline_on: Scale | None = None,
) -> tuple[Dataset, Verdicts]:
    """The samples are every id that any table names, with its `group`, `split` and `queue`.

    A baseline is given the current labels' scale as `baseline_on`, since it may have no labels.
    The text in `samples` is the current version's.
    """
    options = settings.options
    if labels is not None:
        options = with_rows_for_each(options, samples=samples, labels=labels, verdicts=verdicts)
    return in_one_round(partial(_read, labels, verdicts, samples, settings, baseline_on), options)


def _read(
    labels: "TableSource | None",
    verdicts: TableSource,
    samples: "TableSource | None",
    settings: TableSettings,
    baseline_on: Scale | None,
    options: ReadOptions,
) -> tuple[Dataset, Verdicts]:
    judged = _item_columns(verdicts, "verdicts", options, settings.slices)
    tables = [judged]
    if samples is not None:
        tables.insert(0, _item_columns(samples, "samples", options, settings.slices))
    read = Labels(
        pd.DataFrame(columns=["id", "rater", "label"], dtype="str"), baseline_on or BINARY
    )
    if labels is not None:
        read = read_labels(
            labels, scale=settings.scale, options=options, pass_mark=settings.pass_at is not None
        )
        _check_labels(read.table, judged)
        own = _item_columns(labels, "labels", options, may_lack_ids=True)
        known = pd.concat([read.table["id"], judged.frame["id"]])
        tables.append(own.only(own.frame["id"].isin(known).to_numpy()))
    read.scale.check_pass_at(settings.pass_at, msg("The labels"))
    items = _joined(tables, read.table["id"], options)
    if read.dev_only:
        split = items.get("split", "test")
        items["split"] = np.where(items["id"].isin(read.dev_only), "dev", split)
    dataset = dataset_of(items, read, settings.pass_at, options)
    if labels is not None and dataset.judged is not None:
        texts = None if baseline_on else samples
        unchecked = _check_text(dataset, source_name(labels, "labels"), verdicts, texts, options)
        dataset = replace(dataset, warnings=(*dataset.warnings, *unchecked))
    found = read_verdicts(
        verdicts,
        dataset,
        scale=settings.judge_scale,
        pass_at=settings.judge_pass_at,
        score_threshold=settings.score_threshold,
        options=options,
    )
    found = _one_judge(_with_unsure(found, judged), settings.judge, judged.name)
    warnings = (*found.warnings, *other_question_warnings(dataset, found.judges))
    sources = {ours: read.sources.get(ours, "") for ours in ("id", "label", "rater", "rows")}
    return replace(dataset, sources=sources), replace(found, warnings=warnings)


def _check_text(
    dataset: Dataset,
    labels_name: str,
    verdicts: TableSource,
    samples: "TableSource | None",
    options: ReadOptions,
) -> list[str]:
    """Refuse labels of other text than the samples', or than that of a result's verdicts.

    `read_verdicts` does so for verdicts that know their text. With none of these, a warning.
    """
    if samples is None and not isinstance(verdicts, pd.DataFrame):
        evidence = Path(verdicts).expanduser().parent / "evidence" / "samples.parquet"
        if Path(verdicts).name == "verdicts.csv" and evidence.exists():
            refuse_labels_of_other_text(
                dataset,
                labels_name,
                pd.read_parquet(evidence),
                msg("the result {folder}", folder=evidence.parent.parent),
            )
            return []
    if samples is not None:
        table = with_other_id(load_samples(samples, options))
        texts = samples_frame(table.only(~table.filled("id").duplicated().to_numpy()))
        refuse_labels_of_other_text(dataset, labels_name, texts, table.name)
        if not set(TEXTS).isdisjoint(texts.columns):
            return []
    table = load_table(verdicts, "verdicts", options)
    if not dataset.criterion_recorded or fingerprints_in(table, options).notna().any():
        return []
    return [
        msg(
            "{verdicts} does not say which text was judged, so it cannot be checked that "
            "{labels} is about the same version of the answers.",
            verdicts=table.name,
            labels=labels_name,
        )
    ]


def _item_columns(
    source: TableSource,
    role: str,
    options: ReadOptions,
    slices: Sequence[str] = (),
    *,
    may_lack_ids: bool = False,
) -> Table:
    names = {name: SAMPLES[name] for name in ("id", "group", "split")}
    table = with_our_names(load_table(source, role, options), names, options)
    if not (may_lack_ids and label_export_of(table) is not None):
        table = with_other_id(table, unique=role == "samples")
    # A Label Studio export has ids of its own, which are not the items'.
    if may_lack_ids and (label_export_of(table) is not None or "id" not in table):
        return replace(table, frame=pd.DataFrame({"id": []}, dtype="str"))
    kept = {name: name for name in ("id", *_ITEM_COLUMNS, UNSURE_VERDICT) if name in table}
    kept |= {name: own for name in slices if (own := matching_column(name, table.frame.columns))}
    if not may_lack_ids:
        table.filled("id")
    columns = {name: pd.Series(table.values(own), table.frame.index) for name, own in kept.items()}
    return replace(table, frame=pd.DataFrame(columns).astype("str"))


def _check_labels(rows: pd.DataFrame, judged: Table) -> None:
    if rows.empty:
        raise InputError(msg("No item has a label yet. Label a random sample of the judged items."))
    if not rows["id"].isin(judged.frame["id"]).any():
        raise InputError(
            msg(
                "{name}: no labelled item is in it. The labels' ids look like {labelled}, and its "
                "own like {own}. The judge must judge the labelled items too, under the same ids.",
                name=judged.name,
                labelled=quoted(rows["id"][:3]),
                own=quoted(judged.frame["id"][:3]),
            )
        )


def _joined(tables: list[Table], labelled: "pd.Series[str]", options: ReadOptions) -> pd.DataFrame:
    """A row for each id. Of each column, the first table that has a value for the id gives it."""
    frames = [*(table.frame for table in tables), labelled.to_frame()]
    stacked = pd.concat(frames).drop(columns=UNSURE_VERDICT, errors="ignore")
    items = stacked.groupby("id", sort=False).first().reset_index()
    if "split" in items:
        items["split"] = items["split"].fillna("test")
    table = Table(all_of(dict.fromkeys(table.name for table in tables)), items, "item")
    check_named_columns(table, ["group", "split"], options)
    return samples_frame(replace(table, frame=items.set_axis(items.index + 1)))


def _with_unsure(verdicts: Verdicts, judged: Table) -> Verdicts:
    """Use the verdicts on escalated items too: the estimate corrects their errors."""
    if UNSURE_VERDICT not in judged:
        return verdicts
    table = verdicts.table
    unsure = judged.frame[UNSURE_VERDICT].set_axis(table.index)
    known = unsure.isin(table["verdict"].cat.categories) & table["verdict"].isna()
    filled = table.assign(
        verdict=table["verdict"].astype("str").mask(known, unsure),
        failure=table["failure"].mask(known),
    )
    return replace(verdicts, table=filled)


def _one_judge(verdicts: Verdicts, name: str | None, where: str) -> Verdicts:
    judges = {judge.name: judge for judge in verdicts.judges}
    if name is None and len(judges) > 1:
        raise InputError(
            msg(
                "{where}: it holds {count} judges ({names}), and an estimate uses one. Name it "
                "with `judge` (--judge).",
                where=where,
                count=len(judges),
                names=quoted(list(judges)),
            )
        )
    if name is not None and name not in judges:
        raise InputError(
            msg(
                "{where}: there is no judge '{name}' in it. {fix}",
                where=where,
                name=name,
                fix=suggest(name, judges),
            )
        )
    judge = judges[name] if name else verdicts.judges[0]
    return replace(verdicts, judges=(judge,))
