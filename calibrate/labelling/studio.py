"""Put samples in Label Studio, and take the labels out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibrate.core.messages import msg
from calibrate.data.importers.label_studio import tasks_table
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options
from calibrate.data.schema.criterion_options import Scales
from calibrate.labelling import page
from calibrate.labelling.arriving import labels_by_criterion, under_name, with_rater_names
from calibrate.labelling.asking import prepare
from calibrate.labelling.blind import blind_items
from calibrate.labelling.labels_file import labels_path
from calibrate.labelling.merge import Merged, merge_labels
from calibrate.labelling.overlap import check_overlap
from calibrate.labelling.projects import find_project, not_yet_pushed, project_name
from calibrate.labelling.server import Project, connect


@dataclass(frozen=True)
class Pushed:
    project: Project
    url: str
    added: int
    known: int
    warnings: tuple[str, ...]
    criteria: Mapping[str, str]
    """Each criterion that raters answer, with its scale."""
    labels: Path | None
    """The CSV file in which the study expects the labels."""


def labels_push(
    samples: TableSource,
    rubric: FilePath | Sequence[FilePath] = (),
    *,
    study: FilePath | None = None,
    criteria: str | Sequence[str] = (),
    scale: Scales = None,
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
        rubric: The judges' rubric: a built-in name or a YAML file. With several, raters answer
            them all, and see each item once.
        study: In place of `rubric` and `scale`, a study file, whose criteria are asked.
        criteria: Ask only these of the study's criteria.
        scale: Grades such as `1-5`. Unset, binary or pairwise. With several rubrics, it can
            name those that are graded: `{"answer-relevance": "1-5"}`.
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
    asked = prepare(samples, rubric, study, criteria, scale, language, options)
    form = asked.form
    name = project_name(project, samples, form)
    check_overlap(overlap, raters or 1, msg("Say how many with --raters."))
    each_item = raters if overlap is None else 1
    server = connect(url)
    projects = server.projects()
    items = blind_items(form, asked.samples)
    if name.isdecimal() or any(found.title == name for found in projects):
        target = find_project(server, projects, name)
        items = not_yet_pushed(server, target, form, items)
        if each_item is not None:
            server.set_raters(target, each_item)
    else:
        target = server.create_project(name, page.label_config(form), each_item or 1)
    server.add_tasks(target, [page.task_data(form, item) for item in items])
    if raters and overlap is not None:
        server.set_overlap(target, overlap, raters)
    address = f"{server.url}/projects/{target.id}/data?labeling=1"
    known = len(asked.samples) - len(items)
    return Pushed(target, address, len(items), known, asked.warnings, asked.scales, asked.labels)


def labels_pull(
    project: str | int,
    *,
    out: FilePath,
    update: bool = False,
    criterion: str | None = None,
    scale: Scales = None,
    url: str | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
) -> Merged:
    """Add each rater's labels in Label Studio to a file. No label in the file is lost.

    Args:
        project: The project's number or title.
        out: The CSV file that the labels are added to. It is made if need be.
        update: Take a rater's changed label. The earlier file is kept aside.
        criterion: The name to keep these labels under, if they answer one question.
        scale: The scale of graded labels, such as `1-5`, unless calibrate asked for them. It can
            name the criteria that are graded: `{"relevant": "1-5"}`.
        url: The server. Unset, `LABEL_STUDIO_URL`. The key is `LABEL_STUDIO_API_KEY`.
        columns: Our name for a field, and the project's, such as `{"label": "quality"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.

    Returns:
        How many labels were `added`, `known` already and in the file in `total` and for each of
        its `criteria`, those `differing` from the file's as a DataFrame, and any `warnings`.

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
    source = find_project(server, server.projects(), str(project).strip())
    tasks = tasks_table(server.export(source), msg("Project {number}", number=source.id))
    _, asked_on = page.read_stamp(source.config)
    parts = labels_by_criterion(tasks, scale or (str(asked_on) if asked_on else None), options)
    emails = server.emails()
    arrived = [with_rater_names(part, emails) for part in under_name(criterion, parts, tasks.name)]
    return merge_labels(arrived, path, update=update)
