"""What is sent to Label Studio, and what goes wrong before a server is reached."""

from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest

from calibrate.data.options import DEFAULT_OPTIONS
from calibrate.data.schema.samples import read_samples
from calibrate.labelling import page
from calibrate.labelling.blind import blind_items
from calibrate.labelling.form import Criterion, make_form
from calibrate.rubrics.rubric import load_rubric
from tests.labelling.tasks import TASKS, labels_from_tasks

CHOICES = {
    "binary": ["pass", "fail"],
    "graded": ["1", "2", "3", "4"],
    "pairwise": ["a", "tie", "b"],
}


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_the_page_asks_the_rubrics_question_blind_and_its_answers_map_back(task):
    rubric = load_rubric(task.options[1], "en")
    samples = read_samples(pd.DataFrame(task.rows), DEFAULT_OPTIONS)
    scale = "1-4" if task.name == "graded" else None
    form = make_form([Criterion(rubric.name, rubric, scale)], samples)
    config = fromstring(page.label_config(form))
    data = [page.task_data(form, item) for item in blind_items(form, samples)]

    question = rubric.question(form.questions[0].scale)
    assert question in [header.get("value") for header in config.iter("Header")]
    assert [choice.get("alias") for choice in config.iter("Choice")] == CHOICES[task.name]
    assert "secret" not in str(data)

    def annotated(number, fields):
        value = {"choices": [task.label_for(str(fields))]}
        result = [{"from_name": "verdict", "type": "choices", "value": value}]
        return {
            "id": number,
            "data": fields,
            "annotations": [{"completed_by": 1, "result": result}],
        }

    tasks = [annotated(number, fields) for number, fields in enumerate(data)]
    labels = labels_from_tasks(tasks).table
    assert labels.set_index("id")["label"].to_dict() == task.right_labels


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ([], "--url"),
        (["--url", "localhost"], "http://localhost:8080"),
        (["--url", "http://127.0.0.1:1"], "LABEL_STUDIO_API_KEY"),
    ],
)
def test_a_missing_address_or_key_is_bad_input(options, fix, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("labels", "push", TASKS[0].write(tmp_path), *TASKS[0].options, *options)
    assert outcome.status == 2
    assert fix in outcome.said
