import json
import pickle
import random

import pytest

import calibrate
from calibrate.results.sources import findings_of
from tests.calling.labs import number_of, pair_samples, right_label
from tests.calling.scripted_server import verdict
from tests.trained import labs
from tests.trained.labs import LEARNED, POLICY, fitted, flipped, items, members, study, summary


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
    assert cli("check", out, "--judge", "learned", "--study", path).status == 0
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


def test_no_test_label_and_no_order_of_rows_moves_the_numbers(tmp_path):
    rows = items()
    changed = [flipped(row) if row["split"] == "test" else row for row in rows[:-5]]
    random.Random(0).shuffle(changed)

    one, other = (calibrate.run(study(tmp_path / n, s)) for n, s in (("a", rows), ("b", changed)))

    assert fitted(one) == fitted(other)
    assert (one.certified, other.certified) == (["learned"], [])


def test_dev_items_that_share_a_group_or_text_with_a_test_sample_are_left_out(tmp_path):
    rows = [row | {"group": row["id"]} for row in items()]
    rows[0]["group"] = rows[-1]["group"]
    rows[1] |= {name: rows[-2][name] for name in ("question", "answer", "label")}

    leaky = calibrate.run(study(tmp_path / "a", rows))
    clean = calibrate.run(study(tmp_path / "b", rows[2:]))

    assert fitted(leaky) == fitted(clean) | {"left_out": 2}
    assert "2 dev items were left out" in summary(leaky)


def test_fitting_again_is_a_new_try_only_on_other_dev_labels(tmp_path):
    path = study(tmp_path)
    first = calibrate.run(path)
    (tmp_path / "study.trained.json").unlink()
    again = calibrate.run(path)
    assert (fitted(again), judges_tried(again)) == (fitted(first), 1)

    notes = []
    study(tmp_path, [flipped(items()[0]), *items()[1:]])
    # Both of its versions, and the members that might have been put first.
    assert judges_tried(calibrate.run(path, notify=notes.append)) == 4
    assert any("trained again" in note for note in notes)


def test_a_new_round_keeps_the_numbers_so_that_an_audit_sees_drift(tmp_path, monkeypatch):
    path, notes = study(tmp_path), []
    first = calibrate.run(path, out=tmp_path / "first")
    monkeypatch.setitem(labs.DRIFT, "left", 0.6)  # Fitting again would absorb much of this.
    study(tmp_path, [*items(), *items(5, 0, start=500)])

    later = calibrate.run(path, round="later", out=tmp_path / "later", notify=notes.append)

    assert fitted(later) == fitted(first)
    assert any("keeps the numbers" in note for note in notes)
    assert calibrate.audit(later, first).to_dict()["judges"]["learned"]["outcome"] == "alarm"
    assert "withdrawn" in calibrate.check(tmp_path / "first", "learned", study=path).reasons[0]

    study(tmp_path, [items()[0] | {"split": "test", "id": "renamed"}, *items()[1:]])
    assert fitted(calibrate.run(path, round="last"))["dev_items"] == 39


def test_on_dev_no_item_is_judged_by_a_model_that_saw_its_label(tmp_path):
    def confidences(name, rows):
        result = calibrate.run(study(tmp_path / name, rows), split="dev")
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
    path = study(tmp_path, judges=judges)
    result = calibrate.run(path)
    assert summary(result).startswith("It fell back to exact")

    labs.CALLS.clear()
    new = items(0, 10, start=900)
    scored = calibrate.load_judge(result, study=path, judge="learned")(labs.unlabelled(new))
    assert scored["verdict"].tolist() == [row["label"] for row in new]
    assert labs.CALLS == []


def test_it_escalates_by_its_probability(tmp_path):
    rows = items(60, 240)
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


def test_on_pairs_it_gives_one_verdict_in_both_orders(tmp_path, server):
    def first_on_its_own_third(asked):
        return verdict("a" if number_of(asked) % 3 == int(asked.model) else right_label(asked))

    server.script = first_on_its_own_third
    common = {"base_url": server.openai_url, "rubric": "pairwise"}
    judges = [
        {"name": n, "model": f"openai/{k}"} | common for k, n in enumerate(LEARNED["trained"])
    ]
    rows = [r | {"split": "dev" if n < 24 else "test"} for n, r in enumerate(pair_samples(42))]

    found = calibrate.run(study(tmp_path, rows, [*judges, LEARNED])).to_dict()["judges"]

    assert found["left"]["metrics"]["position_bias"]["estimate"] > 0.1
    assert found["learned"]["metrics"]["position_bias"]["estimate"] == 0
    assert found["learned"]["metrics"]["agreement"]["estimate"] == 1


def test_falling_back_on_pairs_hides_no_position_bias(tmp_path):
    rows = [r | {"split": "dev" if n < 30 else "test"} for n, r in enumerate(pair_samples(70))]
    judges = [*members("first_at_times"), LEARNED | {"trained": ["first_at_times"]}]
    judges[0] |= {"rubric": "pairwise"}
    path = study(tmp_path, rows, judges)

    result = calibrate.run(path)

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
    path = study(tmp_path, rows, [blind, LEARNED | {"trained": ["blind"]}])

    result = calibrate.run(path)

    found = result.to_dict()["judges"]
    assert found["learned"]["metrics"]["agreement"]["estimate"] == 1
    assert found["blind"]["metrics"]["padding_bias"]["estimate"] == 0
    assert found["learned"]["metrics"]["padding_bias"]["estimate"] == -0.5
    new = labs.unlabelled(rows[:4])
    new.to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    options = {"study": path, "judge": "learned", "allow_uncertified": True}
    scored = calibrate.score(result, tmp_path / "new.jsonl", out=tmp_path / "scored", **options)
    assert scored["verdicts"] == {"fail": 2, "pass": 2}
    with pytest.raises(calibrate.InputError, match="contexts"):
        calibrate.load_judge(result, **options)(new.drop(columns="contexts"))
