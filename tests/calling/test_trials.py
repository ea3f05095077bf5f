"""Earlier tries on the same test items are counted, however things are renamed."""

import pytest

import calibrate
from calibrate.judges.registry import profile_of
from calibrate.rubrics.rubric import BUILT_IN
from tests.calling.labs import AGREEMENT_ONLY, configs, pair_samples, single_samples, write_study

ALWAYS = {"name": "always", "model": "builtin/always-pass"}
OVERLAP = {"name": "overlap", "model": "builtin/word-overlap"}


@pytest.fixture
def budget(tmp_path):
    """Run a study, and return how many judges and looks its error budget covers."""

    def run(judges, samples=4, file="study.yaml", **options):
        study = write_study(tmp_path, judges, samples, file=file, policy=AGREEMENT_ONLY)
        covered = calibrate.run(study, **options).to_dict()["error_budget"]
        return covered["judges"], covered["looks"]

    return run


def with_split(dev):
    return [
        row | {"split": "dev" if number in dev else "test"}
        for number, row in enumerate(single_samples(8))
    ]


def test_a_removed_judge_still_counts_and_a_rerun_changes_nothing(budget):
    assert budget([ALWAYS, OVERLAP]) == (2, 1)
    assert budget([ALWAYS]) == budget([ALWAYS]) == (2, 1)


def test_renaming_ids_the_study_or_a_judge_neither_resets_nor_adds(budget):
    budget([ALWAYS, OVERLAP])
    renamed = [row | {"id": f"new-{row['id']}"} for row in reversed(single_samples(4))]
    assert budget([ALWAYS | {"name": "new", "concurrency": 2}], renamed, "new.yaml") == (2, 1)


def test_exchanging_a_with_b_makes_no_new_items(budget):
    budget([ALWAYS], pair_samples(4))
    exchanged = [
        row | {"answer_a": row["answer_b"], "answer_b": row["answer_a"]} for row in pair_samples(4)
    ]
    assert budget([{"model": "builtin/longer"}], exchanged)[0] == 2


def test_a_changed_threshold_is_another_judge(budget):
    budget([OVERLAP])
    assert budget([OVERLAP | {"score_threshold": 0.6}]) == (2, 1)


def test_a_changed_word_in_the_rubric_is_another_judge(budget, server, tmp_path):
    text = (BUILT_IN / "faithfulness.yaml").read_text(encoding="utf-8")
    for count, rubric in enumerate([text, text.replace(" the ", " this ")], 1):
        (tmp_path / "mine.yaml").write_text(rubric, encoding="utf-8")
        assert budget([server.judge(rubric="mine.yaml")]) == (count, 1)


def test_added_items_and_mended_labels_are_each_another_look(budget):
    budget([ALWAYS, OVERLAP])
    assert budget([ALWAYS], 6) == (2, 2)
    mended = single_samples(6)
    mended[0]["label"] = "fail"
    assert budget([ALWAYS], mended) == (2, 3)


def test_other_items_start_afresh(budget):
    budget([ALWAYS, OVERLAP])
    assert budget([ALWAYS], single_samples(4, start=4)) == (1, 1)


def test_a_judge_that_gave_no_verdict_at_all_is_not_counted(budget, server):
    server.script = lambda asked: "Hard to say."
    budget([server.judge()])
    assert budget([ALWAYS]) == (1, 1)


def test_a_round_soon_after_another_is_one_more_look(budget, server):
    budget([server.judge()], 2)
    budget([server.judge()], 4)
    assert budget([server.judge()], 4, round="again") == (1, 3)
    assert budget([server.judge()], 4, round="again") == (1, 3)


def test_next_quarters_round_asks_afresh_keeps_earlier_replies_and_counts_its_own_looks(
    budget, server, days_later
):
    budget([server.judge(), ALWAYS], 2)
    assert budget([server.judge()], 4) == (2, 2)
    days_later(90)
    assert budget([server.judge()], 4, round="q2") == (2, 1)
    assert len(server.asked) == 8
    assert budget([server.judge()], 4, round="q2") == (2, 1)
    assert budget([server.judge()], 4) == (2, 2)
    assert len(server.asked) == 8


def test_tries_on_dev_are_free_and_certify_nothing(budget, server, tmp_path):
    waived = AGREEMENT_ONLY | {"min_agreement": 0.1}
    study = write_study(tmp_path, [server.judge()], with_split(range(4)), policy=waived)
    assert calibrate.run(study, split="dev").certified == []
    assert len(server.asked) == 4
    budget([ALWAYS], with_split(range(4)), "other.yaml", split="dev")

    result = calibrate.run(study)
    assert (result.certified, result.to_dict()["error_budget"]["judges"]) == (["openai"], 1)
    assert len(server.asked) == 8


def test_tries_on_dev_count_once_those_items_become_test_items(budget):
    budget([OVERLAP], with_split(range(4)), split="dev")
    assert budget([ALWAYS], with_split(range(4, 8))) == (2, 1)


def test_a_recorded_judge_is_known_by_its_verdicts(budget, tmp_path):
    def recorded(name, verdicts):
        rows = "".join(
            f"s{n},{name},{'pass' if v == 'p' else 'fail'}\n" for n, v in enumerate(verdicts)
        )
        (tmp_path / f"{name}.csv").write_text(f"id,judge,verdict\n{rows}")
        return [{"recorded": f"{name}.csv"}]

    assert budget(recorded("one", "pfpp")) == (1, 1)
    assert budget(recorded("renamed", "pfpp")) == (1, 1)
    assert budget(recorded("longer", "pfppff"), 6) == (1, 2)
    assert budget(recorded("one", "pfpfpf"), 6) == (2, 2)
    assert budget(recorded("one", "pfpfpf"), 6) == (2, 2)


def test_a_configuration_is_portable_and_holds_only_what_can_change_a_verdict(tmp_path):
    def configuration(folder, **settings):
        rubric = tmp_path / folder / "mine.yaml"
        rubric.parent.mkdir(exist_ok=True)
        rubric.write_bytes((BUILT_IN / "faithfulness.yaml").read_bytes())
        given = {"name": folder, "model": "openai/x", "rubric": str(rubric), **settings}
        return profile_of(configs(given | {"folder": rubric.parent})[0]).configuration

    here = configuration("here", base_url="http://localhost:1/v1")
    assert here == configuration(
        "there",
        base_url="http://ada:made-up@localhost:1/v1/",
        concurrency=2,
        api_key_env="OTHER",
        prices={"input": 1, "output": 1},
    )
    assert here != configuration("here", base_url="http://localhost:2/v1")
    assert here != configuration("here", base_url="http://localhost:1/v1", temperature=0)
    assert here["rubric"]["question"]
    assert str(tmp_path) not in str(here)


def test_adding_a_column_of_text_does_not_make_new_items(budget):
    rows = single_samples(4)
    budget([ALWAYS], [{name: row[name] for name in ("id", "question", "label")} for row in rows])
    assert budget([OVERLAP], rows) == (2, 1)
