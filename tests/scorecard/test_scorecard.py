import functools
import json
import re
import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import calibrate
from calibrate.design.random_order import random_order
from calibrate.runner import batches
from tests.calling.labs import number_of, single_samples, write_study
from tests.calling.scripted_server import verdict
from tests.labelling.test_sheet import fill

JUDGE = """
def lenient(sample):
    assert "label" not in sample
    return "fail" if "WRONG" in sample["answer"] else "pass"
"""
FUNCTION = {"name": "j", "model": "python/card_judge:lenient"}


def answers(count=120, wrong=0, subtle=0, tag=""):
    """The judge sees the `wrong` ones. Only people see the `subtle` ones after them."""
    kinds = ["WRONG"] * wrong + ["SUBTLE"] * subtle + ["SOUND"] * (count - wrong - subtle)
    return pd.DataFrame(
        {
            "id": f"q{n:03}",
            "question": f"What about item {n}?",
            "contexts": [f"First passage on {n}.", f"Second passage on {n}."],
            "answer": f"{kind} #{1000 + n}{tag} so so so",
            "language": "zh" if n % 2 else "en",
        }
        for n, kind in enumerate(kinds)
    )


def study_samples():
    """On other questions than the versions answer."""
    return single_samples(160, start=500)


def labelled(samples, **columns):
    """A labels table that says which answers it is about."""
    label = samples["answer"].str.contains("SOUND").map({True: "pass", False: "fail"})
    return samples[["id", "question", "answer"]].assign(label=label, **columns)


def drawn(samples, count=100):
    return samples.iloc[random_order(samples["id"], 0)[:count]]


def figures(card, row=0):
    return card.to_dict()["rows"][row]["figures"]


def said(card):
    return " ".join(card.to_dict()["warnings"])


@pytest.fixture(scope="module")
def certified_once(tmp_path_factory):
    @functools.cache
    def make():
        folder = tmp_path_factory.mktemp("certified")
        study = write_study(folder, [FUNCTION], study_samples())
        (folder / "card_judge.py").write_text(JUDGE)
        assert calibrate.run(study, out=folder / "result").certified == ["j"]
        return folder

    return make


@pytest.fixture
def make(certified_once, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(certified_once(), tmp_path / "lab"))
    return functools.partial(calibrate.scorecard, study="study.yaml", out="card", notify=str)


def save(**versions):
    for name, samples in versions.items():
        samples.to_json(f"{name}.jsonl", orient="records", lines=True)


def test_a_certified_judge_finds_a_drop_names_its_questions_and_fails_the_gate(make, cli):
    save(old=answers(wrong=6), new=answers(wrong=36))
    command = "scorecard old.jsonl new.jsonl --study study.yaml --result result --out card"
    ran = cli(*command.split(), "--slice", "language", "--max-drop", "0.05", "--min-rate", "0.5")

    assert ran.status == 1
    assert "new failed a gate" in ran.said
    assert "The drop in faithfulness points to generation" in ran.said
    content = json.loads(Path("card/scorecard.json").read_text(encoding="utf-8"))
    assert (content["format"], content["criteria"][0]["standing"]) == (1, "certified")
    new = content["rows"][0]["figures"]["new"]
    assert (new["value"]["estimate"], new["corrected"]) == (0.7, False)
    assert new["change"]["difference"]["estimate"] == -0.25
    assert [row["value"] for row in content["rows"]] == [None, "en", "zh"]
    assert [(g["version"], g["status"]) for g in content["gates"]] == [
        ("new", "passed"),
        ("new", "failed"),
    ]
    worse = [item["after"]["id"] for item in content["moves"][0]["worse"]]
    assert worse == [f"q{n:03}" for n in range(6, 36)]
    failing = pd.read_json("card/failing-new.jsonl", lines=True)
    assert (len(failing), set(failing["split"])) == (36, {"dev"})


def test_one_version_under_a_certified_judge_is_no_warning(make):
    assert make(answers(40), result="result").to_markdown().startswith("## 📊 The pass rate")


@pytest.mark.parametrize("standing", ["expired", "withdrawn", "uncertified"])
def test_a_lapsed_certificate_passes_no_gate(make, days_later, standing):
    if standing == "expired":
        assert make(answers(40), result="result", min_rate=0.9).passed
        days_later(800)
    elif standing == "withdrawn":
        unseen = Path("samples.jsonl").read_text().replace("WRONG", "SUBTLE")
        Path("later.jsonl").write_text(unseen)
        Path("later.yaml").write_text(
            Path("study.yaml").read_text().replace("samples.j", "later.j")
        )
        shutil.move("study.yaml", "first.yaml")
        calibrate.run(shutil.move("later.yaml", "study.yaml"), round="q2")
        shutil.move("first.yaml", "study.yaml")
    else:
        Path("card_judge.py").write_text(JUDGE.replace("WRONG", "WRON"))
    card = make(answers(40), result="result", min_rate=0.9)
    assert not card.passed
    assert card.to_dict()["gates"][0]["unverified"]
    assert card.to_dict()["criteria"][0]["standing"] == standing
    assert re.search(rf"uncorrected, \w+ {standing} \|", card.to_markdown())


def test_day_one_is_marked_and_its_own_commands_lead_to_corrected_rates(make, cli):
    old, new = answers(wrong=12), answers(wrong=12, subtle=48, tag="!")
    save(old=old, new=new)
    Path("day.yaml").write_text(f"samples: old.jsonl\nlabels: none.csv\njudges: [{FUNCTION}]")
    run = functools.partial(make, ["old.jsonl", "new.jsonl"], study="day.yaml", max_drop=0.1)
    card = run()
    assert repr(card) == "<Scorecard: Provisional: Too little evidence to pass new>"
    assert run(allow_uncertified=True).passed

    handout = card.to_dict()["handouts"][1]
    sheet, gather = (command.split()[1:] for command in handout["commands"])
    assert cli(*sheet).status == 0

    fill("sheet-new.xlsx", lambda shown: "pass" if "SOUND" in shown else "fail")
    assert cli(*gather).status == 0

    half = figures(run(labels="labels-new.csv"))
    assert (half["old"]["corrected"], half["new"]["labelled"]) == (False, 100)
    assert half["new"]["value"]["low"] < 0.5 < half["new"]["value"]["high"] < 0.7
    assert half["new"]["change"]["difference"]["estimate"] == 0  # Like with like.
    whole = run(labels=["labels-new.csv", labelled(drawn(old))])
    assert whole.to_dict()["gates"][0]["status"] == "failed"
    assert not whole.to_dict()["handouts"]
    assert "Divide its samples first with `calibrate split`" in said(whole)


def test_a_rate_is_the_one_that_estimate_gives(make):
    new = answers(wrong=20, subtle=20)
    labels = labelled(new.sample(50, random_state=1))
    verdicts = new[["id"]].assign(verdict=["fail"] * 20 + ["pass"] * 100)
    rate, card = calibrate.estimate(labels, verdicts), make(new, labels=labels)
    assert card.to_frame().loc[0, ["estimate", "low", "high"]].tolist() == [
        rate.estimate,
        rate.low,
        rate.high,
    ]
    assert "taken for a random sample" in said(card)


@pytest.mark.parametrize("draw", [drawn, lambda samples: samples.sample(80, random_state=2)])
def test_labels_never_correct_another_versions_answers_even_where_most_are_unchanged(make, draw):
    old, new = answers(), answers(subtle=20)
    labels = labelled(draw(old))
    both = figures(make({"old": old, "new": new}, labels=labels))
    assert (both["old"]["labelled"], both["new"]["labelled"]) == (len(labels), 0)
    assert not figures(make(new, labels=labels))["v1"]["corrected"]


def test_labels_that_do_not_know_their_text_must_be_given_to_a_version(make):
    versions = {"old": answers(), "new": answers(subtle=20, tag="!")}
    labels = labelled(versions["new"])[["id", "label"]]
    with pytest.raises(calibrate.InputError, match="Say whose labels they are"):
        make(versions, labels=labels)
    both = figures(make(versions, labels={"new": labels}))
    assert (both["old"]["labelled"], both["new"]["labelled"]) == (0, 120)

    copied = make({name: each.assign(label="pass") for name, each in versions.items()})
    assert [each["labelled"] for each in figures(copied).values()] == [120, 0]
    assert "those of an earlier version" in said(copied)


def doubts(card):
    return [(gate["status"], gate["doubt"]) for gate in card.to_dict()["gates"]]


def test_a_gate_allows_for_the_questions_that_a_version_lacks(make):
    gated = functools.partial(make, allow_uncertified=True, min_rate=0.8, max_drop=0.15)
    assert gated([answers(60), answers(59)]).passed
    card = gated([answers(60), answers(45)])
    assert doubts(card) == [("inconclusive", "missing_questions")] * 2
    assert "have it answer them" in card.to_markdown()


def test_no_gate_rests_on_a_judge_that_one_versions_labels_refute(make):
    gated = functools.partial(make, allow_uncertified=True, min_rate=0.8, max_drop=0.15)
    good, bad = answers(60), answers(60, subtle=30, tag="!")
    assert gated([good, bad], labels=labelled(good)).passed
    assert doubts(gated([good, bad], labels=labelled(bad)))[1] == ("inconclusive", "judge_errs")
    assert doubts(gated([bad, good], labels=labelled(bad)))[0] == ("inconclusive", "judge_errs")


def test_labels_of_earlier_answers_pass_no_gate(make):
    old = pd.DataFrame(study_samples())
    new = old.assign(answer="WRONG " + old["answer"])
    old[["id", "label"]].to_csv("old.csv", index=False)
    with pytest.raises(calibrate.InputError, match="the study has other answers under its ids"):
        make(new.drop(columns="label"), labels="old.csv")
    mended = new.assign(label=["fail", *new["label"][1:]], rater="ann")
    assert not make(mended, min_rate=0.3).passed
    save(samples=new)  # A pipeline wrote over the study's own answers.
    card = make("samples.jsonl", result="result", min_rate=0.3)
    assert not card.passed
    assert "its answers have changed since the result" in said(card)


def test_a_bare_label_column_corrects_no_criterion_that_has_its_own_file(make):
    criteria = {name: {"labels": f"{name}.csv"} for name in ("faithfulness", "conciseness")}
    study = write_study(Path.cwd(), [FUNCTION], criteria=criteria)
    card = make(answers(10).assign(label="pass"), study=study)
    assert not card.to_frame()["corrected"].any()
    assert "is not used for conciseness" in said(card)


def test_empty_answers_pass_no_gate(make):
    crashed = answers(40).assign(answer=lambda table: table["answer"].where(table.index > 19, " "))
    study = write_study(Path.cwd(), [{"name": "j", "model": "builtin/always-pass"}])
    card = make(crashed, study=study, min_rate=0.8, allow_uncertified=True)
    assert (card.passed, figures(card)["v1"]["failures"]) == (False, 20)


def test_answers_in_an_unknown_column_get_no_recorded_verdict_nor_label(make):
    old = pd.DataFrame(study_samples())
    new = old.drop(columns=["answer", "label"]).assign(final_text="WRONG")
    old[["id"]].assign(verdict=old["label"]).to_csv("verdicts.csv", index=False)
    with pytest.raises(calibrate.InputError, match="cannot judge these answers"):
        make(new, study=write_study(Path.cwd(), [{"recorded": "verdicts.csv"}], study_samples()))
    Path("any_column.py").write_text("def judge(sample):\n    return False")
    judge = {"name": "j", "model": "python/any_column:judge"}
    card = make(new, study=write_study(Path.cwd(), [judge], study_samples()))
    assert not figures(card)["v1"]["corrected"]


def test_failing_items_never_bias_a_rate(make):
    new = answers(300, wrong=60, subtle=30)
    failing, sample = labelled(new[:60], split="dev"), labelled(drawn(new))
    clean = figures(make(new, labels=sample))
    assert figures(make(new, labels=[sample, failing])) == clean
    # Labelled first, they are not handed out again, and stand for themselves in the draw.
    rest = sample[~sample["id"].isin(failing["id"])]
    assert figures(make(new, labels=[failing, rest])) == clean
    for picked in (failing, failing.drop(columns="split"), failing.drop(columns="split")[:2]):
        card = make(new, labels=picked)
        assert not figures(card)["v1"]["corrected"]
        assert "are not used" in said(card)


def test_the_studys_test_items_are_not_handed_out_for_tuning(make):
    new = answers(wrong=20).assign(split=["dev", "test"] * 60)
    save(new=new)
    Path("day.yaml").write_text(f"samples: new.jsonl\njudges: [{FUNCTION}]")
    make("new.jsonl", study="day.yaml")
    assert pd.read_json("card/failing-new.jsonl", lines=True)["id"].tolist() == [*new["id"][:20:2]]


def test_failing_items_join_a_study_of_other_answers_to_the_same_questions(make):
    save(old=answers(8).assign(split=["dev", "test"] * 4), new=answers(8, wrong=4))
    Path("day.yaml").write_text(f"samples: old.jsonl\njudges: [{FUNCTION}]")
    make("new.jsonl", study="day.yaml")
    failing = pd.read_json(shutil.copy("card/failing-new.jsonl", "."), lines=True)
    assert failing["question"].tolist() == ["What about item 0?", "What about item 2?"]
    Path("day.yaml").write_text(f"samples: [old.jsonl, failing-new.jsonl]\njudges: [{FUNCTION}]")
    make("new.jsonl", study="day.yaml")
    assert not Path("card/failing-new.jsonl").exists()


def test_exported_traces_are_read_as_import_reads_them(make):
    exports = Path(__file__).parent.parent / "importing" / "exports"
    imported = calibrate.import_traces(exports / "phoenix-spans.parquet", out="traces").samples
    card = make([imported, exports / "langfuse-observations.json"]).to_dict()
    assert [(each["items"], each["paired"]) for each in card["versions"]] == [(3, None), (3, 3)]
    read, expected = (
        pd.read_json(path, lines=True)[["question", "contexts", "answer"]].sort_values("question")
        for path in ("card/to-label-langfuse-observations.jsonl", imported)
    )
    assert read.to_dict("records") == expected.to_dict("records")


def test_a_cautioned_certificate_is_said_to_be(make, days_later):
    expires = calibrate.Result.load("result").findings.result.judge("j").certificate.expires_on
    days_later((expires - date.today()).days - 3)
    card = make(answers(10), result="result")
    assert card.to_dict()["criteria"][0]["standing"] == "certified"
    assert str(expires) in said(card)


def test_items_are_paired_by_id_or_else_by_question_and_misfits_are_named(make):
    old, new = answers(40, wrong=4), answers(40, wrong=10)
    by_id = figures(make([old, new]))["v2"]["change"]
    for other in (new.drop(columns="id")[::-1], new.assign(id=new["id"].array[::-1])):
        card = make([old, other])
        assert card.to_dict()["versions"][1]["paired_by"] == "question"
        assert figures(card)["v2"]["change"] == by_id
    new.loc[0, "question"] = "Something else?"
    card = make([old, new[:30]])
    assert "share 29 questions; 1 are only in v2, and 11 only in v1" in said(card)
    assert "not paired: 'q000'" in said(card)
    with pytest.raises(calibrate.InputError, match="shares no question"):
        make([old, new.assign(question="Why?")])


def test_a_slice_is_one_however_each_version_spells_it(make):
    old = answers(8).assign(tier=[1, 2] * 4)
    new = old.assign(language=old["language"].str.upper())[1:]
    table = make([old, new], slices=["language", "tier"]).to_frame().query("version == 'v2'")[1:]
    assert table["value"].tolist() == ["en", "zh", "1", "2"]
    assert table["difference"].tolist() == [0] * 4


def test_groups_widen_the_intervals(make):
    plain = [answers(wrong=10), answers(wrong=30)]
    alone = figures(make(plain))["v2"]
    grouped = figures(make([each.assign(group=each.index // 10) for each in plain]))["v2"]
    assert grouped["value"]["low"] < alone["value"]["low"] - 0.1
    assert alone["change"]["difference"]["high"] < 0 < grouped["change"]["difference"]["high"]


def test_text_stays_text_and_no_text_leaves_it_out(make):
    hostile = "<script>x</script> | [secret](http://a.example) @team"
    old, new = (answers(10, wrong=n).assign(question=lambda t: t["id"] + hostile) for n in (0, 2))
    make({"old": old, "<i>|new": new}, language="zh")
    page, markdown = (Path("card", n).read_text("utf-8") for n in ("report.html", "scorecard.md"))
    assert "&lt;script&gt;x" in page
    assert "<i>|" not in page
    assert "未校正" in page
    assert r"\<script\>x\</script\> \| [secret]\(http:\//a.example) @" + "\u200b" in markdown
    make([old, new], text=False)
    for name in ("report.html", "scorecard.md", "scorecard.json"):
        assert not {"secret", "WRONG"} & {
            *re.findall(r"\w+", Path("card", name).read_text("utf-8"))
        }


def test_no_file_of_the_users_is_replaced(make):
    new = answers(10, wrong=2)
    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    for folder in ("mine", "result"):
        with pytest.raises(calibrate.InputError, match="a folder of its own"):
            make(new, out=folder)
    assert make(new).set_aside is None
    Path("card/failing-v1.jsonl").write_text("my labels")
    card = make(answers(10))
    assert (card.set_aside / "failing-v1.jsonl").read_text() == "my labels"
    assert not Path("card/failing-v1.jsonl").exists()
    with pytest.raises(calibrate.InputError, match="left as it is"):
        card.save_html("samples.jsonl")


@pytest.fixture
def two_criteria(server, tmp_path):
    def script(asked):
        if "passages" not in asked.schema["properties"]:
            return "Hmm." if number_of(asked) == 1009 else verdict(right(asked))
        marks = ["not_relevant" if "Stray" in asked.user else "relevant", "relevant"]
        return json.dumps({"passages": [{"passage": n + 1, "verdict": marks[n]} for n in (0, 1)]})

    def right(asked):
        return "pass" if "SOUND" in asked.user else "fail"

    server.script = script
    judge = {"name": "m", "model": "openai/m", "base_url": server.openai_url}
    judge["prices"] = {"input": 100, "output": 100}
    criteria = {"faithful": {"rubric": "faithfulness"}, "found": {"rubric": "context-relevance"}}
    old = answers(12)
    new = old.assign(contexts=[["Stray.", passages[1]] for passages in old["contexts"]])
    study = write_study(tmp_path, [judge], old.to_dict("records"), criteria=criteria)
    return functools.partial(calibrate.scorecard, [old, new], study=study, out=tmp_path / "card")


def test_criteria_share_one_budget_resume_and_give_retrieval_measures(two_criteria, server):
    preview = two_criteria(dry_run=True)
    assert [(each.name, each.calls) for each in preview.judges] == [
        ("faithful/m", 24),
        ("found/m", 24),
    ]
    assert not server.asked
    with pytest.raises(calibrate.StoppedError, match="budget"):
        two_criteria(budget=0.3)
    paid = len(server.asked)
    card = two_criteria(
        labels=pd.DataFrame({"id": "q000", "found": ["pass"]}).pipe(lambda t: {"v2": t})
    )
    usage = [each["usage"]["m"] for each in card.to_dict()["criteria"]]
    assert 0 < paid * min(each["cost"] / each["calls"] for each in usage) <= 0.3
    assert len(server.asked) == 48

    table = card.to_frame().query("version == 'v2'")
    assert table["labelled"].tolist()[:2] == [0, 1]
    measures = table.dropna(subset="measure").set_index("measure")["estimate"].to_dict()
    assert measures == pytest.approx({"precision@1": 0, "mrr": 0.5, "ndcg": 0.6309}, abs=1e-4)
    assert "The drop in found points to retrieval" in card.to_dict()["versions"][1]["look_first"]
    failed = figures(card)["v2"]
    assert (failed["failures"], failed["value"]["estimate"]) == (1, 1)
    assert failed["value"]["low"] == pytest.approx(0.6152, abs=1e-4)  # Clopper-Pearson, 11 of 12.


def test_every_criterion_goes_through_the_batch_service(two_criteria, server, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_POLL", 0.01)
    server.batches_end = False
    with pytest.raises(calibrate.StoppedError):
        two_criteria(batch=True, wait=False)
    assert len(server.batches) == 2
    server.batches_end = True
    two_criteria(batch=True)
    assert [asked.batch for asked in server.asked] == [True] * 48
