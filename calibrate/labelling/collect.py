"""Send samples out to be labelled blind, and gather the labels that come back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import counted
from calibrate.data.cells import quoted
from calibrate.data.importers.label_studio import labels_from_tasks
from calibrate.data.options import (
    FilePath,
    ReadOptions,
    RowFilter,
    TableSource,
    read_options,
    source_name,
)
from calibrate.data.questions import in_one_round
from calibrate.data.schema.blind_codes import unseal
from calibrate.data.schema.label_rows import UNNAMED_RATER, Labels
from calibrate.data.schema.labels import read_labels
from calibrate.data.schema.samples import read_samples
from calibrate.labelling import page
from calibrate.labelling.form import (
    BlindItem,
    Form,
    blind_items,
    blindness_warnings,
    in_order,
    make_form,
)
from calibrate.labelling.labels_file import Merged, labels_path, merge_labels, refuse_a_mixture
from calibrate.labelling.overlap import check_overlap, divide
from calibrate.labelling.server import Project, Server, connect
from calibrate.rubrics.questions import stale_translation_warnings
from calibrate.rubrics.rubric import load_rubric

_TITLE_LENGTHS = range(3, 51)


@dataclass(frozen=True)
class Pushed:
    project: Project
    url: str
    added: int
    known: int
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Sheets:
    paths: tuple[Path, ...]
    items: int
    warnings: tuple[str, ...]
    counts: tuple[int, ...] = ()
    """How many of the items each path holds."""


def labels_push(
    samples: TableSource,
    rubric: FilePath,
    *,
    scale: str | None = None,
    language: str = "en",
    project: str | int | None = None,
    raters: int | None = None,
    overlap: int | None = None,
    url: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
) -> Pushed:
    """Put samples in Label Studio, to be labelled blind. Pushing twice adds nothing twice.

    Args:
        samples: The samples to label, as a path or a DataFrame. They need ids.
        rubric: The judges' rubric: a built-in name or a YAML file.
        scale: Grades such as `1-5`. Unset, binary or pairwise.
        language: What raters read: `en` or `zh`.
        project: A project's number, or a title; a new title makes a project. Unset, it is named
            after the file and the rubric.
        raters: How many people label each item. Unset, one in a new project.
        overlap: Only this many of the project's items go to all `raters`, and the rest to one.
        url: The server. Unset, `LABEL_STUDIO_URL`. The key is `LABEL_STUDIO_API_KEY`.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.

    Returns:
        The `project`, the `url` that raters open, how many items were `added` and `known`
        already, and any `warnings`.

    Raises:
        InputError: The samples, rubric, address or key cannot be used, or the project holds
            another question, or other text under the same ids.
        StoppedError: The server cannot be reached. The same call resumes the work.

    Examples:
        >>> samples = "human_labels/starter/samples.jsonl"
        >>> calibrate.labels_push(samples, "faithfulness", project="support").added
        260
    """
    options = read_options(
        columns=columns, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    frame, form, warnings = _prepare(samples, rubric, scale, language, options)
    name = str(project or _default_title(samples, rubric)).strip()
    if not name.isdecimal() and len(name) not in _TITLE_LENGTHS:
        raise InputError(f"--project: a title has 3 to 50 characters, and '{name}' does not.")
    check_overlap(overlap, raters or 1, "Say how many with --raters.")
    each_item = raters if overlap is None else 1
    server = connect(url)
    projects = server.projects()
    items = blind_items(form, frame)
    if name.isdecimal() or any(found.title == name for found in projects):
        target = _find_project(server, projects, name)
        items = _not_yet_pushed(server, target, form, items)
        if each_item is not None:
            server.set_raters(target, each_item)
    else:
        target = server.create_project(name, page.label_config(form), each_item or 1)
    server.add_tasks(target, [page.task_data(form, item) for item in items])
    if raters and overlap is not None:
        server.set_overlap(target, overlap, raters)
    address = f"{server.url}/projects/{target.id}/data?labeling=1"
    return Pushed(target, address, len(items), len(frame) - len(items), warnings)


def labels_pull(
    project: str | int,
    *,
    out: FilePath,
    update: bool = False,
    scale: str | None = None,
    url: str | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
) -> Merged:
    """Add each rater's labels in Label Studio to a file. No label in the file is lost.

    Args:
        project: The project's number or title.
        out: The CSV file that the labels are added to. It is made if need be.
        update: Take a rater's changed label. The earlier file is kept aside.
        scale: The scale of graded labels, such as `1-5`, unless calibrate asked for them.
        url: The server. Unset, `LABEL_STUDIO_URL`. The key is `LABEL_STUDIO_API_KEY`.
        columns: Our name for a field, and the project's, such as `{"label": "quality"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.

    Returns:
        How many labels were `added`, `known` already and in the file in `total`, those
        `differing` from the file's as a DataFrame, and any `warnings`.

    Raises:
        InputError: The address, key or project is wrong, or `out` is no plain table of labels.
        StoppedError: The server cannot be reached. The same call resumes the work.

    Examples:
        >>> calibrate.labels_pull("support", out="labels.csv").added
        260
    """
    options = read_options(columns=columns, label_words=label_words)
    path = labels_path(out)
    server = connect(url)
    source = _find_project(server, server.projects(), str(project).strip())
    stamp = page.read_stamp(source.config)
    arrived = labels_from_tasks(
        server.export(source),
        where=f"Project {source.id}",
        scale=scale or (stamp and stamp[0]),
        options=options,
        rater_names=server.emails(),
    )
    return merge_labels(arrived, path, update=update)


def labels_sheet(
    samples: TableSource,
    rubric: FilePath,
    *,
    out: FilePath,
    scale: str | None = None,
    language: str = "en",
    raters: str | Sequence[str] = (),
    overlap: int | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
) -> Sheets:
    """Write samples as a workbook to be labelled blind, with no server.

    Args:
        samples: The samples to label, as a path or a DataFrame. They need ids.
        rubric: The judges' rubric: a built-in name or a YAML file.
        out: A new xlsx file.
        scale: Grades such as `1-5`. Unset, binary or pairwise.
        language: What raters read: `en` or `zh`.
        raters: People's names. Each gets a workbook named after `out`, in an order of its own.
        overlap: Give every rater this many common items, and divide the rest. Unset, each gets all.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.

    Returns:
        The `paths` written, the number of `items`, their `counts` in each, and any `warnings`.

    Raises:
        InputError: The samples do not fit the rubric, or a workbook exists already.

    Examples:
        >>> batch = calibrate.labels_next("human_labels/starter/samples.jsonl", count=5).samples
        >>> written = calibrate.labels_sheet(batch, "faithfulness", out="batch.xlsx", raters="ann")
        >>> written.paths[0].name, written.items
        ('batch-ann.xlsx', 5)
    """
    from calibrate.labelling.sheet import write_sheet  # openpyxl is slow to import

    options = read_options(
        columns=columns, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    out, raters = Path(out).expanduser(), [raters] if isinstance(raters, str) else raters
    if out.suffix.lower() != ".xlsx":
        raise InputError(f"{out}: the sheet is a workbook. Name it .xlsx.")
    names = [name.strip() for name in raters]
    tags = [re.sub(r"[^\w@.-]+", "_", name) for name in names]
    if not all(names) or len({tag.casefold() for tag in tags}) < len(names):
        raise InputError(f"--rater: each needs a name of their own, and got {quoted(raters)}.")
    paths = [out.with_stem(f"{out.stem}-{tag}") for tag in tags] or [out]
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists, and may hold labels. Choose another --out.")
    check_overlap(overlap, len(names), "Name each with --rater.")
    frame, form, warnings = _prepare(samples, rubric, scale, language, options)
    shares = divide(frame, len(paths), overlap)
    for path, rater, share in zip(paths, names or [""], shares, strict=True):
        write_sheet(form, blind_items(form, share), rater, path)
    return Sheets(tuple(paths), len(frame), warnings, tuple(map(len, shares)))


def labels_import(
    files: "TableSource | Sequence[TableSource]",
    *,
    out: FilePath,
    rater: str | None = None,
    update: bool = False,
    scale: str | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
) -> Merged:
    """Add the labels of filled-in sheets to a file. No label in the file is lost.

    Args:
        files: One or more sheets, exports or other labels tables, as paths or DataFrames.
        out: The CSV file that the labels are added to. It is made if need be.
        rater: Who gave these labels.
        update: Take a rater's changed label. The earlier file is kept aside.
        scale: The scale of graded labels, such as `1-5`, unless calibrate asked for them.
        columns: Our name for a column, and yours, such as `{"label": "result"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.

    Returns:
        How many labels were `added`, `known` already and in the file in `total`, those
        `differing` from the file's as a DataFrame, and any `warnings`.

    Raises:
        InputError: A table cannot be read, the tables contradict each other, or `out` is no
            plain table of labels.

    Examples:
        >>> calibrate.labels_import("human_labels/starter/labels.csv", out="labels.csv").added
        260
    """
    options = read_options(
        columns=columns,
        label_words=label_words,
        encoding=encoding,
        sheet=sheet,
        rows=rows,
        records=records,
    )
    path = labels_path(out)
    sources = [files] if isinstance(files, str | PathLike | pd.DataFrame) else list(files)
    if not sources:
        raise InputError("Name at least one file of labels to import.")
    names = [
        source_name(source, f"labels ({number})" if sources[1:] else "labels")
        for number, source in enumerate(sources, 1)
    ]
    read = in_one_round(
        lambda options: [read_labels(source, scale=scale, options=options) for source in sources],
        options,
    )
    parts = [_by(rater, labels, name) for labels, name in zip(read, names, strict=True)]
    filled = {file: part for file, part in zip(names, parts, strict=True) if len(part.table)}
    if len({part.scale for part in filled.values()}) > 1:
        scales = ", ".join(f"{file} is {part.scale}" for file, part in filled.items())
        raise InputError(f"These labels are on different scales: {scales}. Import them apart.")
    table = pd.concat([part.table for part in parts], ignore_index=True)
    refuse_a_mixture(table, quoted(filled))
    table = table.groupby(["id", "rater", "label"], sort=False, as_index=False).first()
    unnamed = [file for file, part in filled.items() if UNNAMED_RATER in set(part.table["rater"])]
    nameless = sum(sum(part.table["rater"] == UNNAMED_RATER) for part in parts)
    if nameless > table["id"][table["rater"] == UNNAMED_RATER].nunique():
        raise InputError(
            f"{quoted(unnamed)} label the same items and do not say who filled them in. Import "
            "one at a time, each with --rater NAME."
        )
    if (twice := table.duplicated(["id", "rater"])).any():
        item, name = table[twice].iloc[0][["id", "rater"]]
        raise InputError(
            f"{quoted([name])} gives {quoted([item])} different labels in {quoted(filled)}. "
            "Import the earlier file, then the later with --update; or, if two people filled "
            "them in, each with --rater NAME."
        )
    warnings = [warning for part in parts for warning in part.warnings]
    warnings += [f"{file}: no label is filled in." for file in names if file not in filled]
    arrived = Labels(
        table.reset_index(drop=True),
        next(iter(filled.values()), parts[0]).scale,
        tuple(warnings),
        frozenset().union(*(part.dev_only for part in parts)),
    )
    return merge_labels(arrived, path, update=update)


def _by(rater: str | None, labels: Labels, file: str) -> Labels:
    if not rater or not rater.strip():
        return labels
    if len(names := labels.table["rater"].unique()) > 1:
        raise InputError(f"{file}: --rater names one person, but it holds {quoted(names)}.")
    return replace(labels, table=labels.table.assign(rater=rater.strip()))


def _prepare(
    samples: TableSource, rubric: FilePath, scale: str | None, language: str, options: ReadOptions
) -> tuple[pd.DataFrame, Form, tuple[str, ...]]:
    loaded = load_rubric(rubric, language)
    frame = read_samples(samples, options)
    try:
        form = make_form(loaded, frame, scale)
    except InputError as error:
        error.args = (f"{source_name(samples, 'samples')}: {error}",)
        raise
    warnings = (*blindness_warnings(form, frame), *stale_translation_warnings(loaded))
    return frame, form, (*frame.attrs["warnings"], *warnings)


def _default_title(samples: TableSource, rubric: FilePath) -> str:
    """Every set in a lab has a `samples` file, so there the folder tells them apart."""
    if isinstance(samples, pd.DataFrame):
        raise InputError("A DataFrame has no name to call the project by. Give `project` a title.")
    path = Path(samples)
    name = path.resolve().parent.name if path.stem == "samples" else path.stem
    return f"{name[:24]} - {Path(rubric).stem}"[: _TITLE_LENGTHS[-1]]


def _find_project(server: Server, projects: list[Project], name: str) -> Project:
    found = [project for project in projects if str(project.id) == name]
    found = found or [project for project in projects if project.title == name]
    if len(found) > 1:
        numbers = ", ".join(str(project.id) for project in found)
        raise InputError(f"The projects {numbers} are all called '{name}'. Give the number.")
    if not found:
        titles = [project.title for project in projects]
        others = suggest(name, titles) if titles else "It has none yet."
        raise InputError(f"Label Studio at {server.url} has no project '{name}'. {others}")
    return found[0]


def _not_yet_pushed(
    server: Server, project: Project, form: Form, items: list[BlindItem]
) -> list[BlindItem]:
    """Refuses to mix two questions in a project, or two texts under one id."""
    where = f"Project {project.id} ('{project.title}')"
    if page.read_stamp(project.config) != (form.scale, page.question_stamp(form)):
        raise InputError(
            f"{where} was not made from this rubric, scale, language and set of columns. "
            "Push as you did before, or give --project a new title."
        )
    pushed = {
        hidden.id: (in_order(form, page.task_texts(form, data), hidden.reversed))
        for data in server.task_data(project)
        if (hidden := unseal(str(data.get(page.CODE_FIELD))))
    }
    changed = sorted(
        item.hidden.id
        for item in items
        if item.hidden.id in pushed
        and pushed[item.hidden.id] != in_order(form, item.texts, item.hidden.reversed)
    )
    if changed:
        raise InputError(
            f"{where} holds {counted(len(changed), 'item')} with the same id and other text: "
            f"{quoted(changed)}. Their labels would be taken for these. Give the new ones new ids."
        )
    return [item for item in items if item.hidden.id not in pushed]
