"""The Python calls behind `calibrate labels` and `calibrate datasets`."""

import doctest
from types import SimpleNamespace

import pandas as pd
import pytest

import calibrate
from calibrate.data.public import fetch
from calibrate.labelling import studio
from calibrate.labelling.server import Project
from tests.labelling.tasks import SINGLE, labels_by_rater


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calibrate.init()


def assert_example_holds(call):
    [example] = doctest.DocTestFinder().find(call, globs={"calibrate": calibrate})
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.fixture
def label_studio(monkeypatch):
    """A server on which one rater passes every task."""
    projects, tasks = [], []
    result = [{"from_name": "verdict", "value": {"choices": ["pass"]}}]
    annotations = [{"completed_by": 1, "result": result}]

    def create_project(title, config, raters):
        projects.append(Project(1, title, config))
        return projects[0]

    server = SimpleNamespace(
        url="http://127.0.0.1",
        projects=lambda: projects,
        create_project=create_project,
        add_tasks=lambda _, data: tasks.extend(data),
        task_data=lambda _: tasks,
        export=lambda _: [{"data": data, "annotations": annotations} for data in tasks],
        emails=lambda: {1: "rater@example.com"},
    )
    monkeypatch.setattr(studio, "connect", lambda url: server)


def test_the_examples_of_push_and_pull(label_studio):
    assert_example_holds(calibrate.labels_push)
    assert_example_holds(calibrate.labels_pull)


def test_the_example_of_fetching(monkeypatch):
    row = '{"idx": 1, "query": "问", "statement": "答", "quote": "引文", "label": 1}'
    files = dict.fromkeys(fetch.find_set("citecheck-zh").checksums, row.encode())
    monkeypatch.setattr(fetch, "download_originals", lambda *_: files)
    assert_example_holds(calibrate.fetch_dataset)


def test_a_data_frame_is_pushed_once_under_a_given_title(label_studio):
    samples = pd.DataFrame(SINGLE)
    with pytest.raises(calibrate.InputError, match="Give `project` a title"):
        calibrate.labels_push(samples, "faithfulness")
    assert calibrate.labels_push(samples, "faithfulness", project="mine").added == 12
    assert calibrate.labels_push(samples, "faithfulness", project=1).known == 12
    assert calibrate.labels_pull(1, out="labels.csv").total == 12


def test_data_frames_of_labels_are_imported_and_told_apart():
    first = pd.DataFrame({"id": ["a"], "rater": "first", "label": "pass"})
    with pytest.raises(calibrate.InputError, match=r"\(1\) DataFrame is binary.*\(2\) DataFrame"):
        calibrate.labels_import([first, first.assign(label="tie")], out="labels.csv")
    calibrate.labels_import([first, first.assign(rater="second", label="fail")], out="labels.csv")
    assert labels_by_rater("labels.csv") == {"first": {"a": "pass"}, "second": {"a": "fail"}}


def test_asking_for_nothing_is_bad_input():
    with pytest.raises(calibrate.InputError, match="at least one item"):
        calibrate.labels_next(pd.DataFrame(SINGLE), count=-1)
    with pytest.raises(calibrate.InputError, match="at least one file"):
        calibrate.labels_import([], out="labels.csv")
