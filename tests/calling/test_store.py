"""No paid reply is lost, whatever happens to the process or the disk."""

import asyncio
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import calibrate
from calibrate.runner import store as store_module
from calibrate.runner.runner import Runner
from calibrate.runner.store import MIGRATIONS, STORE_NAME, Store, StoreError, reply_key
from tests.calling.labs import (
    NO_GATES,
    configs,
    judged,
    perfect,
    single_samples,
    stored_replies,
    verdict_rows,
    write_study,
)
from tests.calling.scripted_server import verdict


def test_an_older_store_is_upgraded_and_keeps_its_replies(tmp_path, monkeypatch):
    with Store(tmp_path / "s") as store:
        store.put([("key", {"text": "甲"})], 0.1)
    step = ("ALTER TABLE replies ADD COLUMN note TEXT",)
    monkeypatch.setattr(store_module, "MIGRATIONS", (*MIGRATIONS, step))
    for _ in range(2):
        with Store(tmp_path / "s") as store:
            assert store.execute("SELECT note FROM replies") == [(None,)]
            assert store.get("key").reply == {"text": "甲"}


def test_an_upgrade_that_fails_half_way_changes_nothing(tmp_path, monkeypatch):
    with Store(tmp_path / "s") as store:
        store.put([("key", {})], 0.1)
    with monkeypatch.context() as patch:
        patch.setattr(store_module, "MIGRATIONS", (*MIGRATIONS, ("DELETE FROM replies", "?")))
        with pytest.raises(StoreError):
            Store(tmp_path / "s")
    assert stored_replies(tmp_path / "s") == 1


def test_a_store_with_a_write_ahead_log_becomes_one_file(tmp_path):
    with Store(tmp_path / "s") as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.put([("old", {})], 0.1)
        for name in ("", "-wal"):  # As a killed run of the first release left it.
            shutil.copy(tmp_path / f"s{name}", tmp_path / f"killed{name}")
    with Store(tmp_path / "killed") as store:
        assert (store.has("old"), store.execute("PRAGMA journal_mode")) == (True, [("delete",)])
        assert not (tmp_path / "killed-wal").exists()


@pytest.mark.parametrize(
    "damage", ["reply = '{\"cut'", "reply = '[]'", "reply = x'ff00fe'", "received_at = 'never'"]
)
def test_a_damaged_row_is_asked_again_once(damage, server, tmp_path):
    whole, _ = judged(server.judge(), samples=3, store=tmp_path / "s")
    with Store(tmp_path / "s") as store:
        store.execute(f"UPDATE replies SET {damage} WHERE rowid = 2")
    for _ in range(2):
        assert judged(server.judge(), samples=3, store=tmp_path / "s")[0] == whole
    assert len(server.asked) == 4


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "s")) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = (tmp_path / "s").read_bytes()
    with pytest.raises(calibrate.InputError, match="newer calibrate"):
        Store(tmp_path / "s")
    assert (tmp_path / "s").read_bytes() == before


def test_a_file_that_is_no_store_is_refused(tmp_path):
    (tmp_path / "s").write_text("id,label\n" * 50)
    with pytest.raises(calibrate.InputError, match="not a usable reply store"):
        Store(tmp_path / "s")


def test_the_key_of_a_reply_never_changes_between_releases():
    assert reply_key("http://x/v1", {"b": "甲", "a": 1}, 0, None)[:16] == "2ec1d8bf733cd294"


def test_a_full_disk_stops_the_run_and_loses_only_the_last_replies(server, tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "_MAX_PAUSE", 0)
    server.script = lambda asked: verdict("pass", "long " * 800)
    judge = server.judge(concurrency=2)
    with pytest.raises(StoreError, match="disk is full"), Store(tmp_path / "s") as store:  # noqa: PT012
        [(pages,)] = store.execute("PRAGMA page_count")
        store.execute(f"PRAGMA max_page_count = {pages + 10}")
        with Runner(configs(judge), store) as runner:
            runner.ask(single_samples(30))
    assert 0 < stored_replies(tmp_path / "s") < 30
    judged(judge, samples=30, store=tmp_path / "s")
    assert len(server.asked) <= 32


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 3)])
def test_killed_and_resumed_only_the_calls_in_flight_are_repeated(name, status, server, tmp_path):
    all_held = threading.Event()

    async def script(asked):
        if len(server.asked) == 24:
            all_held.set()
        if len(server.asked) > 20:
            await asyncio.Event().wait()
        return perfect(asked)

    server.script = script
    study = write_study(tmp_path, [server.judge(concurrency=4)], 40, policy=NO_GATES)
    # A shell ignores Ctrl-C for its background jobs, and children inherit that.
    with subprocess.Popen(
        [sys.executable, "-m", "calibrate", "run", study],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert all_held.wait(120)
        time.sleep(1)  # The last second's replies may still wait for their commit.
        process.send_signal(getattr(signal, name))
        said = process.communicate()[1]
    assert process.returncode == status
    assert b"Traceback" not in said
    assert b"Unclosed" not in said

    shutil.copy(tmp_path / STORE_NAME, tmp_path / "that file alone")
    assert stored_replies(tmp_path / "that file alone") == 20
    server.script = perfect
    result = calibrate.run(study).to_dict()
    assert result["judges"]["openai"]["failures"] == {}
    assert len(server.asked) == 44


def test_two_runs_of_one_study_at_once_pay_once(server, tmp_path):
    server.latency = 0.02
    study = write_study(tmp_path, [server.judge()], 40, policy=NO_GATES)
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda _: calibrate.run(study).to_dict(), range(2))
    assert first == second
    assert len(server.asked) == 40


def test_processes_that_make_and_fill_one_store_at_once_leave_it_whole(tmp_path):
    fill = (
        "import sys, pathlib; from calibrate.runner.store import Store\n"
        "with Store(pathlib.Path(sys.argv[1])) as store:\n"
        "    for n in range(300): store.put([(f'{sys.argv[2]}{n}', {}), (f'both{n}', {})], 0)"
    )
    path = tmp_path / STORE_NAME
    processes = [subprocess.Popen([sys.executable, "-c", fill, path, name]) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert stored_replies(path) == 1200
    with Store(path) as store:
        assert store.execute("PRAGMA integrity_check") == [("ok",)]


def test_the_runner_takes_chunk_after_chunk_and_adds_up_their_usage(server):
    with Store(None) as store, Runner(configs(server.judge()), store) as runner:
        rows = [
            row
            for start in (0, 3)
            for row in verdict_rows(runner, single_samples(3, start), "openai")
        ]
        assert runner.profile("openai").usage.calls == 6
    assert [row["id"] for row in rows] == [f"s{number}" for number in range(6)]


def test_a_judge_is_dated_by_its_oldest_reply(server, tmp_path):
    judged(server.judge(), store=tmp_path / "s")
    with Store(tmp_path / "s") as store:
        store.execute("UPDATE replies SET received_at = 1718452800")
    assert judged(server.judge(), samples=2, store=tmp_path / "s")[1].asked_on[:7] == "2024-06"
