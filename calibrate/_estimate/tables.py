"""Read one judge's verdicts on many items and labels on a few. The samples are optional."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import BINARY, Scale
from calibrate.core.scored_columns import QUEUE, UNSURE_VERDICT
from calibrate.data.cells import quoted
from calibrate.data.column_names import SAMPLES
from calibrate.data.importers.registry import label_export_of
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.label_rows import Labels
from calibrate.data.schema.labels import read_labels
from calibrate.data.schema.samples import samples_frame
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.data.sources import load_table
from calibrate.data.table import Table, check_named_columns, with_our_names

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


def read_scored(
    labels: "TableSource | None",
    verdicts: TableSource,
    samples: "TableSource | None",
    settings: TableSettings,
    scale: Scale = BINARY,
) -> tuple[Dataset, Verdicts]:
    """The samples are every id that any table names, with its `group`, `split` and `queue`.

    `scale` is the labels' scale where there are no `labels` to show it.
    """
    options = settings.options
    judged = _item_columns(verdicts, "verdicts", options)
    tables = [judged] if samples is None else [_item_columns(samples, "samples", options), judged]
    read = Labels(pd.DataFrame(columns=["id", "rater", "label"], dtype="str"), scale)
    if labels is not None:
        read = read_labels(labels, scale=settings.scale, options=options)
        _check_labels(read.table, judged)
        own = _item_columns(labels, "labels", options, may_lack_ids=True)
        known = pd.concat([read.table["id"], judged.frame["id"]])
        tables.append(own.only(own.frame["id"].isin(known).to_numpy()))
    read.scale.check_pass_at(settings.pass_at, "The labels")
    items = _joined(tables, read.table["id"], options)
    if read.dev_only:
        split = items.get("split", "test")
        items["split"] = np.where(items["id"].isin(read.dev_only), "dev", split)
    dataset = Dataset(items, read.table, read.scale, settings.pass_at, read.warnings)
    found = read_verdicts(
        verdicts,
        dataset,
        scale=settings.judge_scale,
        pass_at=settings.judge_pass_at,
        score_threshold=settings.score_threshold,
        options=options,
    )
    return dataset, _one_judge(_with_unsure(found, judged), settings.judge, judged.name)


def _item_columns(
    source: TableSource, role: str, options: ReadOptions, *, may_lack_ids: bool = False
) -> Table:
    names = {name: SAMPLES[name] for name in ("id", "group", "split")}
    table = with_our_names(load_table(source, role, options), names, options)
    # A Label Studio export has ids of its own, which are not the items'.
    if may_lack_ids and (label_export_of(table) is not None or "id" not in table):
        return replace(table, frame=pd.DataFrame({"id": []}, dtype="str"))
    kept = [name for name in ("id", *_ITEM_COLUMNS, UNSURE_VERDICT) if name in table]
    if not may_lack_ids:
        table.filled("id")
    columns = {name: pd.Series(table.values(name), table.frame.index) for name in kept}
    return replace(table, frame=pd.DataFrame(columns).astype("str"))


def _check_labels(rows: pd.DataFrame, judged: Table) -> None:
    if rows.empty:
        raise InputError("No item has a label yet. Label a random sample of the judged items.")
    if not rows["id"].isin(judged.frame["id"]).any():
        raise InputError(
            f"{judged.name}: no labelled item is in it. The labels' ids look like "
            f"{quoted(rows['id'][:3])}, and its own like {quoted(judged.frame['id'][:3])}. "
            "The judge must judge the labelled items too, under the same ids."
        )


def _joined(tables: list[Table], labelled: "pd.Series[str]", options: ReadOptions) -> pd.DataFrame:
    """A row for each id. Of each column, the first table that has a value for the id gives it."""
    frames = [*(table.frame for table in tables), labelled.to_frame()]
    stacked = pd.concat(frames).drop(columns=UNSURE_VERDICT, errors="ignore")
    items = stacked.groupby("id", sort=False).first().reset_index()
    if "split" in items:
        items["split"] = items["split"].fillna("test")
    table = Table(" and ".join(dict.fromkeys(table.name for table in tables)), items, "item")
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
            f"{where}: it holds {len(judges)} judges ({quoted(list(judges))}), and an estimate "
            "uses one. Name it with `judge` (--judge)."
        )
    if name is not None and name not in judges:
        raise InputError(f"{where}: there is no judge '{name}' in it. {suggest(name, judges)}")
    judge = judges[name] if name else verdicts.judges[0]
    return replace(verdicts, judges=(judge,))
