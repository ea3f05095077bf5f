"""The few things that we ask of a Label Studio server."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import msg
from calibrate.judges.chat.environment import environment_value
from calibrate.judges.config import is_address
from calibrate.labelling.server_errors import KEY_VARIABLE, explained, told

URL_VARIABLE = "LABEL_STUDIO_URL"

_TIMEOUT_SECONDS = 300
_TASKS_AT_ONCE = 500
_IMPORT_SECONDS = 600
_POLL_SECONDS = 1.0
# People paste the address of the page that they have open.
_PAGE = re.compile(r"(/(api|projects|user|organization)(/.*)?)?/*([?#].*)?$")


@dataclass(frozen=True)
class Project:
    id: int
    title: str
    config: str


def connect(url: str | None) -> "Server":
    """The server at `url`, or else the one that the environment or `.env` names."""
    typed = url or environment_value(URL_VARIABLE, Path())
    if not typed:
        raise InputError(
            msg(
                "Say where Label Studio runs, with --url or {variable}. With no server, "
                "`calibrate labels sheet` writes a spreadsheet to label.",
                variable=URL_VARIABLE,
            )
        )
    if not is_address(typed) or "@" in typed:
        raise InputError(
            msg(
                "--url or {variable} must be an address with no login in it, such as "
                "http://localhost:8080.",
                variable=URL_VARIABLE,
            )
        )
    key = environment_value(KEY_VARIABLE, Path())
    if not key or not re.fullmatch(r"[!-~]+", key):
        raise InputError(
            msg(
                "Set {variable}, in the environment or in .env, to the token alone from Label "
                "Studio's Account & Settings page.",
                variable=KEY_VARIABLE,
            )
        )
    scheme, _, rest = typed.partition("://")
    return Server(f"{scheme}://{_PAGE.sub('', rest, count=1)}", key)


class Server:
    def __init__(self, url: str, key: str) -> None:
        try:
            from label_studio_sdk import LabelStudio
        except ImportError:
            raise InputError(
                msg(
                    "This needs label-studio-sdk: pip install 'label-studio-sdk>=2.1,<3'. "
                    "Without it, `calibrate labels import` reads an export file."
                )
            ) from None
        self.url = url
        self._key = key
        self._asking = partial(explained, url, key)
        with self._asking():
            # A retried import could add every task twice.
            self._client = LabelStudio(
                base_url=url, api_key=key, timeout=_TIMEOUT_SECONDS, max_retries=0
            )

    def projects(self) -> list[Project]:
        with self._asking():
            return [_project(found) for found in self._client.projects.list(page_size=100)]

    def create_project(self, title: str, config: str, raters: int) -> Project:
        with self._asking():
            created = self._client.projects.create(
                title=title,
                label_config=config,
                maximum_annotations=raters,
                show_collab_predictions=False,
                show_annotation_history=False,
                show_skip_button=True,
                enable_empty_annotation=False,
            )
            return _project(created)

    def set_raters(self, project: Project, raters: int) -> None:
        with self._asking():
            self._client.projects.update(project.id, maximum_annotations=raters)

    def set_overlap(self, project: Project, common: int, raters: int) -> None:
        """The first `common` tasks go to `raters` people, and the rest to one. Tasks are shuffled.

        The project's own setting is a whole percentage, which cannot give an exact count.
        """
        with self._asking():
            tasks = self._client.tasks.list(
                project=project.id, page_size=1000, include="id,overlap,total_annotations"
            )
            for place, task in enumerate(sorted(tasks, key=lambda task: task.id)):
                wanted = raters if place < common else 1
                if task.overlap != wanted:
                    done = (task.total_annotations or 0) >= wanted
                    self._client.tasks.update(str(task.id), overlap=wanted, is_labeled=done)

    def task_data(self, project: Project) -> list[dict[str, Any]]:
        with self._asking():
            tasks = self._client.tasks.list(
                project=project.id, page_size=1000, fields="task_only", include="id,data"
            )
            return [task.data for task in tasks]

    def add_tasks(self, project: Project, data: Sequence[dict[str, str]]) -> None:
        for start in range(0, len(data), _TASKS_AT_ONCE):
            tasks = [{"data": fields} for fields in data[start : start + _TASKS_AT_ONCE]]
            with self._asking():
                added = self._client.projects.import_tasks(project.id, request=tasks)
            if added.import_ is not None:
                self._wait_for_import(project, added.import_)

    def _wait_for_import(self, project: Project, number: int) -> None:
        """The Enterprise edition answers at once, and checks and adds the tasks later."""
        deadline = time.monotonic() + _IMPORT_SECONDS
        while True:
            with self._asking():
                job = self._client.projects.imports.get(project.id, number)
            if job.status == "completed":
                return
            if job.status == "failed":
                why = told(job.error, self._key) if job.error else msg("no reason given")
                raise InputError(
                    msg(
                        "Label Studio at {url} could not add the tasks: {why}.",
                        url=self.url,
                        why=why,
                    )
                )
            if time.monotonic() > deadline:
                raise StoppedError(
                    msg(
                        "Label Studio at {url} is still adding tasks. Wait until they show in "
                        "the project, so that none is added twice, and run the same command "
                        "again.",
                        url=self.url,
                    )
                )
            time.sleep(_POLL_SECONDS)

    def export(self, project: Project) -> list[dict[str, Any]]:
        with self._asking():
            return list(self._client.projects.exports.as_json(project.id, _TIMEOUT_SECONDS))

    def emails(self) -> dict[int, str]:
        with self._asking():
            return {user.id: user.email for user in self._client.users.list() if user.email}


def _project(found: Any) -> Project:
    return Project(found.id, found.title or "", found.label_config or "")
