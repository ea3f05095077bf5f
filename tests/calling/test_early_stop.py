import numpy as np
import pytest

import calibrate
from calibrate.design.stopping import WRONG_STOP, is_hopeless, random_blocks
from tests.calling.labs import number_of, perfect, single_samples, write_study
from tests.calling.replay import replay
from tests.calling.scripted_server import error, verdict


def stops(credit, limit, groups=None, seed=0):
    seen = np.zeros(len(credit), dtype=bool)
    for block in random_blocks(len(credit), groups, seed):
        seen[block] = True
        if is_hopeless(credit, np.ones(len(credit)), seen, limit, groups):
            return True
    return False


@pytest.mark.parametrize("group_size", [1, 5])
def test_a_judge_that_ends_exactly_on_the_limit_is_hardly_ever_stopped(group_size):
    credit = np.repeat(np.arange(200) >= 20, group_size).astype(float)
    groups = np.repeat(np.arange(200), group_size)
    assert np.mean([stops(credit, 0.9, groups, seed) for seed in range(600)]) <= WRONG_STOP


def test_blocks_hold_every_item_once_and_keep_groups_whole():
    groups = np.arange(300) // 3 * 7
    blocks = random_blocks(300, groups)
    assert sorted(np.concatenate(blocks)) == list(range(300))
    assert all(len(block) == 3 * len(set(groups[block])) for block in blocks)


def test_a_limit_of_one_is_missed_by_a_single_error():
    assert stops(np.array([0.0, *np.ones(40)]), 1.0)
    assert not stops(np.ones(40), 1.0)


def test_a_hopeless_judge_is_stopped_reported_on_what_it_saw_and_counted(server, tmp_path):
    server.script = lambda asked: verdict("pass") if asked.model == "bad" else perfect(asked)
    study = write_study(
        tmp_path, [server.judge(), server.judge(name="bad", model="openai/bad")], 120
    )

    result = calibrate.run(study, early_stop=True).to_dict()

    seen = [number_of(asked) for asked in server.asked if asked.model == "bad"]
    bad = result["judges"]["bad"]
    assert (bad["stopped"], bad["items"], bad["failures"]) == (True, len(seen), {})
    assert len(seen) <= 32 < max(seen)
    assert result["judges"]["openai"]["decision"] == "certified"
    assert result["error_budget"]["judges"] == 2
    assert calibrate.run(study, early_stop=True).to_dict() == result
    assert len(server.asked) == 120 + len(seen)


def test_a_judge_that_misses_the_rare_class_is_stopped(server, tmp_path):
    server.script = lambda asked: verdict("pass")
    samples = [row for n, row in enumerate(single_samples(400)) if n % 2 == 0 or n % 20 == 1]
    calibrate.run(write_study(tmp_path, [server.judge()], samples), early_stop=True)
    assert len(server.asked) < len(samples) / 2


def test_calls_that_got_no_reply_do_not_stop_a_judge(server, tmp_path):
    server.script = lambda asked: perfect(asked) if number_of(asked) % 3 else error(500, "Oops.")
    study = write_study(tmp_path, [server.judge(retries=0)], 60)
    with pytest.raises(calibrate.StoppedError, match="no reply to 20 of its calls"):
        calibrate.run(study, early_stop=True)
    assert len({number_of(asked) for asked in server.asked}) == 60


def test_early_stopping_is_refused_where_a_judge_may_pass_on_a_share(server, tmp_path):
    study = write_study(tmp_path, [server.judge()], policy={"escalate": True})
    with pytest.raises(calibrate.InputError, match="escalate"):
        calibrate.run(study, early_stop=True)


def test_replaying_llmbars_twelve_judges_saves_60_percent_of_the_calls(public_data):
    asked, full = replay(public_data / "data/llmbar")
    assert full == 12 * 419 * 2
    assert asked <= 0.4 * full
