import json
import pickle
import random

import pytest

import calibrate
from calibrate._run.api import ask_judges
from calibrate._run.run_plan import plan_run
from calibrate.ensembles.frozen import read_frozen
from calibrate.results.sources import findings_of
from calibrate.runner.run_state import RunOptions
from tests.calling.labs import NO_GATES, pair_samples
from tests.trained import labs
from tests.trained.labs import LEARNED, POLICY, fitted, flipped, items, members, study, summary


def run(folder, samples=None, judges=None, **options):
    """With no gate, which is quicker."""
    policy = NO_GATES | {"candidates": ["learned"]}
    return calibrate.run(study(folder, samples, judges, policy=policy), **options)


def judges_tried(result):
    return result.to_dict()["error_budget"]["judges"]


def test_it_is_certified_checked_and_scored_with_the_numbers_in_its_result(tmp_path, cli):
    judges = [*members("left", "right", "contrary"), LEARNED]
    judges[-1] = LEARNED | {"trained": ["left", "right", "contrary"]}
    path, out = study(tmp_path, judges=judges), tmp_path / "out"

    result = calibrate.run(path, out=out)

    assert result.certified == ["learned"]
    assert result.to_frame()["agreement"][["left", "right"]].max() < 0.85
    assert "no weight to contrary" in summary(result), "a judge is never inverted"
    stored = json.loads((out / "result.json").read_text())["judges"]["learned"]
    assert stored["certificate"]["configuration"]["fitted"] == fitted(result)

    (tmp_path / "study.trained.json").unlink()
    checked = cli("check", out, "--judge", "learned", "--study", path)
    assert checked.status == 0
    assert "a model trained on dev labels" in checked.said
    assert "combined=" not in checked.said
    labs.CALLS.clear()
    judge = pickle.loads(pickle.dumps(calibrate.load_judge(out, study=path, judge="learned")))
    scored = judge(labs.unlabelled(items()))
    table = findings_of(out).verdicts.table
    tested = table[table["judge"] == "learned"]
    assert scored["verdict"].tolist() == tested["verdict"].tolist()
    assert scored["confidence"].tolist() == tested["confidence"].tolist()
    assert set(labs.CALLS) == {"left", "right"}

    study(tmp_path, [flipped(items()[0]), *items()[1:]], judges)
    assert "labels changed" in calibrate.check(out, "learned", study=path).reasons[0]
    study(tmp_path, judges=[*judges[:-1], LEARNED])
    assert "trained changed" in calibrate.check(out, "learned", study=path).reasons[0]


def test_no_test_label_or_order_of_rows_moves_the_numbers_nor_a_dev_item_akin_to_test(tmp_path):
    rows = [row | {"group": row["id"]} for row in items(32, 20)]
    rows[0]["group"] = rows[-1]["group"]
    rows[1] |= {name: rows[-2][name] for name in ("question", "answer", "label")}
    changed = [flipped(row) if row["split"] == "test" else row for row in rows[2:-5]]
    random.Random(0).shuffle(changed)

    one, other = (run(tmp_path / name, each) for name, each in (("a", rows), ("b", changed)))

    assert fitted(one)["weights"]
    assert fitted(one) == fitted(other) | {"left_out": 2}
    assert "2 dev items were left out" in summary(one)


def test_fitting_again_is_a_new_try_only_on_other_dev_labels(tmp_path):
    first = run(tmp_path)
    (tmp_path / "study.trained.json").unlink()
    again = run(tmp_path)
    assert (fitted(again), judges_tried(again)) == (fitted(first), 1)

    notes = []
    other = run(tmp_path, [flipped(items()[0]), *items()[1:]], notify=notes.append)
    # Both of its versions, and the members that might have been put first.
    assert judges_tried(other) == 4
    assert any("trained again" in note for note in notes)


def test_a_new_round_keeps_the_numbers_so_that_an_audit_sees_drift(tmp_path, monkeypatch):
    path, notes = study(tmp_path), []
    first = calibrate.run(path)
    monkeypatch.setitem(labs.DRIFT, "left", 0.6)  # Fitting again would absorb much of this.
    study(tmp_path, [*items(), *items(5, 0, start=500)])

    later = calibrate.run(path, round="later", notify=notes.append)

    assert fitted(later) == fitted(first)
    assert any("keeps the numbers" in note for note in notes)
    assert calibrate.audit(later, first).to_dict()["judges"]["learned"]["outcome"] == "alarm"
    assert "withdrawn" in calibrate.check(first, "learned", study=path).reasons[0]

    renamed = [items()[0] | {"split": "test", "id": "renamed"}, *items()[1:]]
    joined = [row | {"group": "s0" if row["id"] == "s99" else row["id"]} for row in items()]
    for rows in (renamed, joined):
        plan = plan_run(study(tmp_path, rows), None, RunOptions(round="last"), early_stop=False)
        assert plan.training.to_fit() == ["learned"], "it was trained on what is now near test"


def test_self_preference_asks_for_the_models_of_its_members(tmp_path):
    rows = [row | {"generator": f"model-{n % 2}"} for n, row in enumerate(items(30, 10))]
    found = run(tmp_path, rows).to_dict()["judges"]["learned"]["metrics"]["self_preference"]
    assert "give that member `own_names`" in found["reason"]


def test_each_criterion_trains_its_own(tmp_path):
    rows = [
        row | {"contexts": "x", "tone": "pass" if labs.right(row) > 0.5 else "fail"}
        for row in items(30, 5)
    ]
    for row in rows:
        row["faithful"] = row.pop("label")
    criteria = {"faithful": {"rubric": "faithfulness"}, "tone": {"rubric": "answer-relevance"}}

    calibrate.run(study(tmp_path, rows, criteria=criteria, policy=NO_GATES))

    needed = {e.criterion: e.model.needed for e in read_frozen(tmp_path / "study.trained.json")}
    assert needed == {"faithful": ["left", "right"], "tone": ["right"]}


def test_on_dev_no_item_is_judged_by_a_model_that_saw_its_label(tmp_path):
    def confidences(name, rows):
        result = run(tmp_path / name, rows, split="dev")
        assert "trained without it" in summary(result)
        table = findings_of(result).verdicts.table
        return table[table["judge"] == "learned"].set_index("id")["confidence"].sort_index()

    one, other = confidences("a", items()), confidences("b", [flipped(items()[0]), *items()[1:]])

    assert len(one) == 40
    assert one["s0"] == other["s0"]
    assert (one != other).sum() == 32
    assert not list(tmp_path.glob("*/*.trained.json"))


def test_it_says_when_it_fell_back_and_then_asks_that_judge_alone(tmp_path):
    judges = [*members("left", "exact"), LEARNED | {"trained": ["left", "exact"]}]
    path, result = tmp_path / "study.yaml", run(tmp_path, judges=judges)
    assert summary(result).startswith("It fell back to exact")

    labs.CALLS.clear()
    new = items(0, 10, start=900)
    scored = calibrate.load_judge(result, study=path, judge="learned")(labs.unlabelled(new))
    assert scored["verdict"].tolist() == [row["label"] for row in new]
    assert labs.CALLS == []


def test_it_escalates_by_its_probability(tmp_path):
    rows = items(60, 200)
    unclear = [abs(labs.contrary(row) - 0.5) < 0.06 for row in rows]
    rows = [flipped(r) if unclear[n] and n % 2 else r for n, r in enumerate(rows)]
    path = study(tmp_path, rows, policy=POLICY | {"min_agreement": 0.93, "escalate": True})

    result = calibrate.run(path)

    share = result.to_dict()["judges"]["learned"]["unattended"]["share"]
    scored = calibrate.load_judge(result, study=path, judge="learned")(labs.unlabelled(rows[60:]))
    assert 0.5 < share < 1
    assert 1 - scored["escalated"].mean() == pytest.approx(share)


def test_it_is_frozen_before_a_queue_is_drawn_and_holds_at_the_look(tmp_path):
    rows = items(40, 200)
    bare = [row if row["split"] == "dev" else row | {"label": None} for row in rows]
    path = study(tmp_path, bare, sampling={"size": 80})
    calibrate.run(path)
    frozen = (tmp_path / "study.trained.json").read_text()
    queued = calibrate.LabelQueue.load(tmp_path / "study.queue.json").ids[:80]

    labelled = [full if full["id"] in queued else row for row, full in zip(bare, rows, strict=True)]
    result = calibrate.run(study(tmp_path, labelled, sampling={"size": 80}))

    assert (result.certified, judges_tried(result)) == (["learned"], 1)
    assert (tmp_path / "study.trained.json").read_text() == frozen
    assert calibrate.check(result, "learned", study=path)


@pytest.mark.parametrize(
    ("rows", "extra", "message"),
    [
        ([row | {"split": "test"} for row in items()], [], "calibrate split"),
        (items(dev=19), [], "has 19 in 19"),
        ([row | {"group": "one"} for row in items()], [], "Another 40 share a group"),
        (
            [r | {"label": "pass"} if r["split"] == "dev" else r for r in items()],
            [],
            "40 of the 40",
        ),
        (items(), [{"name": "twice", "trained": ["learned"]}], "members in its place"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_any_call(rows, extra, message, tmp_path):
    labs.CALLS.clear()
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.run(study(tmp_path, rows, [*members("left", "right"), LEARNED, *extra]))
    assert labs.CALLS == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "damaged"),
        ('{"format": 1, "trained": [{}]}', "damaged"),
        ('{"format": 9}', "newer"),
    ],
)
def test_a_file_of_numbers_that_cannot_be_read_is_left_as_it_is(content, message, tmp_path):
    path = study(tmp_path)
    (tmp_path / "study.trained.json").write_text(content)
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.run(path)
    assert (tmp_path / "study.trained.json").read_text() == content


def test_nothing_is_frozen_during_an_outage_but_a_lasting_error_is_only_a_failure(tmp_path):
    judges = [*members("shaky", "right"), LEARNED | {"trained": ["shaky", "right"]}]
    plan = plan_run(study(tmp_path, judges=judges), None, RunOptions(), early_stop=False)
    verdicts, outage = ask_judges(plan, RunOptions(), print)
    assert verdicts.table["failure"][verdicts.table["judge"] == "learned"].count() == 2
    (tmp_path / "study.trained.json").unlink()

    with pytest.raises(calibrate.StoppedError, match="no reply to 2 of its calls on dev"):
        plan.with_combined(outage.verdicts, outage.verdicts.table["failure"].notna().to_numpy())
    assert not (tmp_path / "study.trained.json").exists()


def test_falling_back_on_pairs_hides_no_position_bias(tmp_path):
    rows = [r | {"split": "dev" if n < 30 else "test"} for n, r in enumerate(pair_samples(70))]
    judges = [*members("first_at_times"), LEARNED | {"trained": ["first_at_times"]}]
    judges[0] |= {"rubric": "pairwise"}

    path, result = tmp_path / "study.yaml", run(tmp_path, rows, judges)

    theirs, ours = (each["metrics"] for each in result.to_dict()["judges"].values())
    assert summary(result).startswith("It fell back")
    assert ours["position_bias"]["estimate"] == theirs["position_bias"]["estimate"] > 0.1
    assert ours["kappa"]["estimate"] == theirs["kappa"]["estimate"]
    judge = calibrate.load_judge(result, study=path, judge="learned", allow_uncertified=True)
    assert set(judge(labs.unlabelled(rows[::4]))["verdict"]) == {"a", "b"}


def test_text_features_are_read_afresh_under_a_probe_and_needed_to_score(tmp_path):
    rows = [
        row
        | {
            "contexts": [f"The parcel weighs {n} kilos and ships on Monday."],
            "answer": f"The parcel weighs {n} kilos."
            if n % 2
            else "Penguins deliver it by sledge.",
            "label": "pass" if n % 2 else "fail",
        }
        for n, row in enumerate(items(30, 40))
    ]
    blind = {"name": "blind", "model": "builtin/always-pass", "probes": ["padding"]}
    judges = [blind, LEARNED | {"trained": ["blind"]}]

    path, result = tmp_path / "study.yaml", run(tmp_path, rows, judges)

    found = result.to_dict()["judges"]
    assert found["learned"]["metrics"]["agreement"]["estimate"] == 1
    assert "it weighs text features (" in summary(result)
    assert found["blind"]["metrics"]["padding_bias"]["estimate"] == 0
    assert found["learned"]["metrics"]["padding_bias"]["estimate"] == -0.5
    new = labs.unlabelled(rows[:4])
    new.to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    options = {"study": path, "judge": "learned", "allow_uncertified": True}
    scored = calibrate.score(result, tmp_path / "new.jsonl", out=tmp_path / "scored", **options)
    assert scored["verdicts"] == {"fail": 2, "pass": 2}
    with pytest.raises(calibrate.InputError, match="contexts"):
        calibrate.load_judge(result, **options)(new.drop(columns="contexts"))
