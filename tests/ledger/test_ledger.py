"""What was tried outlives clones, merges, renaming and a changed policy."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import calibrate
from calibrate.core.records import History
from calibrate.design.error_budget import ErrorBudget
from calibrate.ledger.easing import easings
from tests.calling.labs import AGREEMENT_ONLY, NO_GATES, single_samples, write_study
from tests.calling.scripted_server import verdict
from tests.package.stored_labs import unpack

LEDGER = "calibrate-ledger.jsonl"
LOW_BAR = AGREEMENT_ONLY | {"min_agreement": 0.5}


def overlap(*thresholds):
    model = "builtin/word-overlap"
    return [{"name": f"j{n}", "model": model, "score_threshold": n / 10} for n in thresholds]


def counted(result):
    budget = result.to_dict()["error_budget"]
    return budget["judges"], budget["looks"]


def run(folder, judges, samples=4, **keys):
    return counted(calibrate.run(write_study(folder, judges, samples, policy=NO_GATES, **keys)))


def sheet(items, *wrong_on):
    table = pd.DataFrame(single_samples(items))
    return table.assign(j=table["label"].mask(table.index.isin(wrong_on), "pass"))


def certify(table, out, policy=LOW_BAR, judge="j", **more):
    return calibrate.certify(table, judge=judge, policy=policy, out=out, **more)


def test_a_clone_counts_as_the_original_after_git_merged_two_branches(tmp_path):
    lab = tmp_path / "lab"

    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *who, *words], cwd=lab, check=True, capture_output=True)

    def commit(judges, samples):
        run(lab / "judges", judges, samples)
        git("add", ".gitattributes", f"judges/{LEDGER}")
        git("commit", "-m", "Try judges")

    calibrate.init(lab)
    git("init", "-b", "main")
    commit(overlap(1), 4)
    git("checkout", "-b", "other")
    commit(overlap(1, 2, 3), 6)
    git("checkout", "main")
    commit(overlap(1, 4, 5), 6)
    git("merge", "other", "-m", "Merge")
    git("clone", ".", "../clone")
    assert run(tmp_path / "clone" / "judges", overlap(1), 6) == (5, 2)


def test_asking_again_without_the_store_is_a_look_if_a_verdict_differs(tmp_path, server):
    judges = [{"name": "j", "model": "openai/m", "base_url": server.openai_url}]

    def in_a_clone(said):
        server.script = lambda _: verdict(said)
        for file in tmp_path.glob("replies.sqlite*"):
            file.unlink()
        return run(tmp_path, judges)[1]

    assert [in_a_clone(said) for said in ("pass", "pass", "fail", "fail")] == [1, 1, 2, 2]


def test_order_repeats_and_line_ends_mean_nothing_and_a_rerun_adds_nothing(tmp_path):
    run(tmp_path, overlap(1, 2))
    run(tmp_path, overlap(1), 6)
    lines = (tmp_path / LEDGER).read_bytes().splitlines()
    assert not any(text in line for line in lines for text in (b"SOUND", b"passage", b"item 0"))
    merged = b"\xef\xbb\xbf" + b"\r\n".join([*reversed(lines), b"", *lines])
    (tmp_path / LEDGER).write_bytes(merged)
    assert run(tmp_path, overlap(1), 6) == (2, 2)
    assert (tmp_path / LEDGER).read_bytes() == merged
    assert run(tmp_path, overlap(3), 6) == run(tmp_path, overlap(1), 6) == (3, 2)
    assert (tmp_path / LEDGER).read_bytes().startswith(merged)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("<<<<<<< HEAD", "conflict marker"),
        ('{"format": 1, "ki', "damaged"),
        ('{"format": 2}', "newer"),
    ],
)
def test_a_bad_line_is_named_before_any_call(tmp_path, server, line, said):
    (tmp_path / LEDGER).write_text(f"\n{line}\n")
    with pytest.raises(calibrate.InputError, match=f"line 2: .*{said}"):
        run(tmp_path, [server.judge()])
    assert not server.asked


def test_an_old_store_fills_the_ledger_which_then_does_without_it(tmp_path):
    lab = unpack("1-rounds", tmp_path)
    calibrate.dry_run(lab / "study.yaml")
    assert not (lab / LEDGER).exists()
    assert counted(calibrate.run(lab / "study.yaml", round="second")) == (3, 2)
    for path in lab.glob("replies.sqlite*"):
        path.unlink()
    pd.read_json(lab / "samples.jsonl", lines=True).drop(columns="question").to_json(
        lab / "samples.jsonl", lines=True, orient="records"
    )
    study = "samples: samples.jsonl\nlabels: labels.csv\njudges: [{model: builtin/always-pass}]"
    (lab / "study.yaml").write_text(study)
    assert counted(calibrate.run(lab / "study.yaml"))[0] == 4


def test_runs_at_once_lose_nothing_and_count_each_other(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: certify(sheet(8, n), tmp_path, NO_GATES), [1, 3, 5, 7])
    assert sorted(map(counted, results)) == [(1, 1), (2, 1), (3, 1), (4, 1)]


def test_each_label_column_is_a_question_of_its_own(tmp_path):
    names = ["sound", "kind", "clear", "brief"]
    rows = [
        row | {name: ("pass", "fail")[n >> bit & 1] for bit, name in enumerate(names)}
        for n, row in enumerate(single_samples(16))
    ]
    for n, name in enumerate(names):
        judges = overlap(2 * n, 2 * n + 1)
        assert run(tmp_path, judges, rows, columns={"label": name}) == (2, 1)
    renamed = [{"renamed" if k == "brief" else k: v for k, v in row.items()} for row in rows]
    assert run(tmp_path, overlap(9), renamed, columns={"label": "renamed"}) == (3, 1)


def test_label_files_are_one_question_if_their_labels_are_alike(tmp_path):
    def with_labels(file, labels, judge):
        rows = "".join(f"s{n},{label}\n" for n, label in enumerate(labels))
        (tmp_path / file).write_text(f"id,label\n{rows}")
        return run(tmp_path, overlap(judge), 40, labels=file)[0]

    assert with_labels("one.csv", ["pass", "fail"] * 20, 1) == 1
    assert with_labels("other.csv", ["pass"] * 20 + ["fail"] * 20, 2) == 1
    assert with_labels("mended.csv", ["fail", "fail"] + ["pass", "fail"] * 19, 3) == 2


def test_a_file_that_gains_a_criterion_keeps_its_tries_however_many_labels_change(tmp_path):
    labels = pd.DataFrame(single_samples(40))[["id", "label"]]
    labels.to_csv(tmp_path / "labels.csv", index=False)
    assert run(tmp_path, overlap(1), 40, labels="labels.csv")[0] == 1
    labels.loc[:19, "label"] = "pass"
    labels.assign(criterion="faithfulness").to_csv(tmp_path / "labels.csv", index=False)
    assert run(tmp_path, overlap(2), 40, labels="labels.csv")[0] == 2


@pytest.mark.parametrize("dropped", [["contexts"], ["answer"], ["question", "contexts", "answer"]])
def test_dropping_text_neither_resets_nor_adds(tmp_path, dropped):
    certify(sheet(8, 1), tmp_path, NO_GATES)
    certify(sheet(8), tmp_path, NO_GATES)
    assert counted(certify(sheet(8).drop(columns=dropped), tmp_path, NO_GATES)) == (2, 1)


def test_a_large_set_stays_small_and_one_changed_verdict_is_another_judge(tmp_path):
    for wrong in (1, 3, 5):
        result = certify(sheet(2000, wrong), tmp_path, NO_GATES)
    assert counted(result) == (3, 1)
    assert (tmp_path / LEDGER).stat().st_size < 25_000


def test_certify_remembers_only_with_a_folder_and_only_tries_that_ended(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [counted(certify(sheet(n), None, NO_GATES)) for n in (8, 10)] == [(1, 1)] * 2
    assert not list(tmp_path.iterdir())
    for items, more, status in [(8, [], 0), (10, ["--slice", "absent"], 2), (12, [], 0)]:
        sheet(items).drop(columns="contexts").to_csv("sheet.csv", index=False)
        assert cli("certify", "sheet.csv", "--judge", "j", *more).status == status
    assert counted(calibrate.Result.load("reports/sheet")) == (1, 2)


def test_judges_that_were_also_tried_are_remembered_and_not_counted_twice(tmp_path):
    certify(sheet(8, 1), tmp_path, NO_GATES)
    assert counted(certify(sheet(8), tmp_path, NO_GATES, also_tried=3)) == (4, 1)
    assert counted(certify(sheet(8), tmp_path, NO_GATES)) == (4, 1)


def test_an_order_of_candidates_is_one_try_and_a_new_order_pays_for_every_judge_seen(tmp_path):
    table = sheet(8).assign(k=sheet(8, 1)["j"], m=sheet(8, 3)["j"])
    orders = [["j", "k"], ["j", "k"], ["m", "j"]]
    results = (certify(table, tmp_path, NO_GATES | {"candidates": o}, [*"jkm"]) for o in orders)
    assert [counted(result)[0] for result in results] == [1, 1, 3]


def test_raising_looks_afterwards_buys_nothing_and_the_certificate_says_so(tmp_path):
    assert certify(sheet(30), tmp_path).to_dict() == certify(sheet(30), None).to_dict()
    result = certify(sheet(40), tmp_path, LOW_BAR | {"looks": 2}).to_dict()
    assert result["error_budget"]["per_bound"] == pytest.approx(0.05 / 20)
    assert result["judges"]["j"]["certificate"]["unplanned_look"]
    assert "more often" in calibrate.check(tmp_path, "j").warnings[0]


def test_planned_looks_share_the_budget_evenly(tmp_path):
    for items in (30, 40):
        result = certify(sheet(items), tmp_path, LOW_BAR | {"looks": 2}).to_dict()
        assert result["error_budget"]["per_bound"] == pytest.approx(0.025)
        assert not result["judges"]["j"]["certificate"]["unplanned_look"]


def test_all_unplanned_looks_together_add_a_tenth_of_the_error_rate():
    looks = (History(looks=n, planned_looks=1) for n in range(2, 50))
    assert 0.0048 < sum(ErrorBudget.of(calibrate.Policy(), 1, h).alpha for h in looks) < 0.005


def test_an_eased_policy_stays_on_the_certificate(tmp_path):
    assert certify(sheet(20), tmp_path, AGREEMENT_ONLY).certified == []
    for _ in range(2):
        assert certify(sheet(20), tmp_path).certified == ["j"]
        assert "`min_agreement` was first 0.9 and is now 0.5" in str(
            calibrate.check(tmp_path, "j").warnings
        )
    shutil.rmtree(tmp_path / "evidence")
    assert "was eased" in calibrate.check(tmp_path, "j").warnings[0]


@pytest.mark.parametrize(
    ("key", "strict", "easy"),
    [
        ("confidence", 0.95, 0.9),
        ("min_kappa", 0.6, None),
        ("max_length_bias", 0.1, 0.2),
        ("max_probe_bias", {"injection": 0.05}, {}),
        ("required_slices", {"lang": None}, {"lang": ["zh"]}),
        ("decide_by_probe", [], ["length_bias"]),
        ("escalate", False, True),
    ],
)
def test_only_asking_less_is_easing(key, strict, easy):
    assert list(easings({key: strict}, {key: easy})) == [(key, strict, easy)]
    assert not list(easings({key: easy}, {key: strict}))


def test_a_queues_planned_looks_are_one_until_a_label_is_changed(tmp_path):
    pool = sheet(400)
    samples, verdicts = pool.drop(columns=["label", "j"]), pool[["id"]].assign(verdict=pool["j"])
    queue = calibrate.label_queue(samples, verdicts, size=40, policy=LOW_BAR)
    labels = pool.set_index("id").loc[queue.ids, ["label"]].reset_index()

    def looks(given):
        more = {"policy": LOW_BAR, "queue": queue, "out": tmp_path}
        return counted(calibrate.certify(samples, given, verdicts, **more))

    assert len(queue.looks) > 1
    assert {looks(labels[:count]) for count in (3, *queue.looks)} == {(1, 1)}
    labels.loc[0, "label"] = "fail" if labels.loc[0, "label"] == "pass" else "pass"
    assert looks(labels) == (1, 2)
