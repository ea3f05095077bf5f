import json

import pytest

from calibrate.core.errors import InputError
from calibrate.data.options import ReadOptions
from calibrate.data.schema.labels import read_labels
from tests.labelling.tasks import labels_from_tasks


def annotation(user, *choices, control="verdict", **more):
    result = [{"from_name": control, "value": {"choices": list(choices)}}] if choices else []
    return {"completed_by": user, "result": result, **more}


def task(*annotations, **data):
    return {"id": 99, "data": {"item_id": "007", **data}, "annotations": list(annotations)}


def rows(labels):
    return sorted(labels.table.to_numpy().tolist())


def test_an_annotation_exported_twice_counts_once(saved):
    tasks = [task(annotation(1, "pass"), annotation(2, "fail")), task(annotation(1, "pass"))]
    labels = read_labels(saved(json.dumps(tasks), "export.json"))
    assert rows(labels) == [["007", "1", "pass"], ["007", "2", "fail"]]


def test_skipped_empty_and_invalid_annotations_are_left_out_and_counted():
    labels = labels_from_tasks(
        [
            task(annotation(1, "pass", was_cancelled=True), annotation(2)),
            task(annotation(3, "maybe"), annotation(4, "pass", "fail"), annotation(5, "fail")),
        ],
        rater_names={5: "eve@example.com"},
    )
    assert rows(labels) == [["007", "eve@example.com", "fail"]]
    assert [warning.split(" left out")[0] for warning in labels.warnings] == [
        "Label Studio: 1 skipped annotation",
        "Label Studio: 1 empty annotation",
        "Label Studio: 2 invalid annotations",
    ]


def test_a_raters_latest_label_stands():
    late, early = (
        annotation(1, "fail", updated_at="2026-02"),
        annotation(1, "pass", updated_at="2026-01"),
    )
    labels = labels_from_tasks([task(late, early)])
    assert rows(labels) == [["007", "1", "fail"]]
    assert "later gave another label" in labels.warnings[0]


def test_a_pair_shown_in_reverse_is_mapped_back(saved):
    assert rows(labels_from_tasks([task(annotation(1, "a"), shown_order="ba")])) == [
        ["007", "1", "b"]
    ]
    flat = saved("Annotation ID,Annotator,ID,Item ID,Shown Order,Verdict\n1,1,99,007,ba,a\n")
    assert rows(read_labels(flat)) == [["007", "1", "b"]]


def test_among_several_controls_one_must_be_named():
    tasks = [task(annotation(1, "pass", control="tone"), annotation(2, "fail", control="facts"))]
    with pytest.raises(InputError, match="could be in 'tone', 'facts'"):
        labels_from_tasks(tasks)
    labels = labels_from_tasks(tasks, options=ReadOptions(columns={"label": "facts"}))
    assert rows(labels) == [["007", "2", "fail"]]


def test_the_tasks_own_number_is_never_taken_for_a_samples_id(saved):
    with pytest.raises(InputError, match="no 'item_id'"):
        read_labels(saved("annotation_id,annotator,id,verdict\n1,1,1,pass\n"))


def test_a_rating_of_one_star_is_not_a_pass():
    rating = {"completed_by": 1, "result": [{"from_name": "stars", "value": {"rating": 1}}]}
    with pytest.raises(InputError, match="declared scale"):
        labels_from_tasks([task(rating)])


@pytest.mark.parametrize("tasks", [[], [task()]])
def test_a_project_may_have_no_labels_yet(tasks):
    assert rows(labels_from_tasks(tasks)) == []


@pytest.mark.parametrize("suffix", ["json", "min.json", "csv"])
@pytest.mark.parametrize(
    ("name", "scale", "usual", "other"),
    [("choices", None, "pass", "fail"), ("rating", "1-5", "5", "2"), ("pairwise", None, "a", "b")],
)
def test_real_exports_are_labels_tables(public_data, name, scale, usual, other, suffix):
    labels = read_labels(public_data / "label-studio" / f"{name}.{suffix}", scale=scale)
    assert rows(labels) == [
        ["007", "1", usual],
        ["007", "2", usual],
        ["item-2", "1", usual],
        ["item-2", "2", other],
        ["item-3", "1", usual],
    ]
