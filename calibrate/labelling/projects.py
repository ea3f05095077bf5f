"""Which Label Studio project is meant, and which items it still lacks."""

from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import listed, msg, plural
from calibrate.data.cells import quoted
from calibrate.data.importers.joint_forms import CODE_FIELD
from calibrate.data.options import TableSource
from calibrate.labelling import page
from calibrate.labelling.blind import BlindItem, in_order, item_behind
from calibrate.labelling.form import Form
from calibrate.labelling.server import Project, Server

_TITLE_LENGTHS = range(3, 51)


def project_name(project: str | int | None, samples: TableSource, form: Form) -> str:
    """A title, or a project's number."""
    name = str(project or _default_title(samples, form)).strip()
    if not name.isdecimal() and len(name) not in _TITLE_LENGTHS:
        raise InputError(
            msg("--project: a title has 3 to 50 characters, and '{name}' does not.", name=name)
        )
    return name


def _default_title(samples: TableSource, form: Form) -> str:
    """Every set in a lab has a `samples` file, so there the folder tells them apart."""
    if isinstance(samples, pd.DataFrame):
        raise InputError(
            msg("A DataFrame has no name to call the project by. Give `project` a title.")
        )
    path = Path(samples)
    name = path.resolve().parent.name if path.stem == "samples" else path.stem
    asked = ", ".join(question.criterion for question in form.questions)
    return f"{name[:24]} - {asked}"[: _TITLE_LENGTHS[-1]]


def find_project(server: Server, projects: list[Project], name: str) -> Project:
    found = [project for project in projects if str(project.id) == name]
    found = found or [project for project in projects if project.title == name]
    if len(found) > 1:
        numbers = listed(str(project.id) for project in found)
        raise InputError(
            msg(
                "The projects {numbers} are all called '{name}'. Give the number.",
                numbers=numbers,
                name=name,
            )
        )
    if not found:
        titles = [project.title for project in projects]
        others = suggest(name, titles) if titles else msg("It has none yet.")
        raise InputError(
            msg(
                "Label Studio at {url} has no project '{name}'. {others}",
                url=server.url,
                name=name,
                others=others,
            )
        )
    return found[0]


def not_yet_pushed(
    server: Server, project: Project, form: Form, items: list[BlindItem]
) -> list[BlindItem]:
    """Refuses to mix two forms in a project, or two texts under one id."""
    where = msg("Project {number} ('{title}')", number=project.id, title=project.title)
    if page.read_stamp(project.config)[0] != page.stamp(form):
        raise InputError(
            msg(
                "{where} was not made from this rubric, scale, language and set of columns. Push "
                "as you did before, or give --project a new title.",
                where=where,
            )
        )
    pushed = {}
    for data in server.task_data(project):
        if behind := item_behind(str(data.get(CODE_FIELD))):
            item_id, was_reversed = behind
            pushed[item_id] = in_order(form, page.task_texts(form, data), was_reversed)
    changed = sorted(
        item.id
        for item in items
        if item.id in pushed and pushed[item.id] != in_order(form, item.texts, item.reversed)
    )
    if changed:
        raise InputError(
            plural(
                "{where} holds {n:,} item with the same id and other text: {ids}. Their labels "
                "would be taken for these. Give the new ones new ids.",
                "{where} holds {n:,} items with the same id and other text: {ids}. Their labels "
                "would be taken for these. Give the new ones new ids.",
                len(changed),
                where=where,
                ids=quoted(changed),
            )
        )
    return [item for item in items if item.id not in pushed]
