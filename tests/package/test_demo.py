"""The demo, as a newcomer runs it."""

import json
import re
import shlex


def test_the_demo_shows_each_decision_and_bias_on_one_screen(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    shown = cli("demo")

    assert (shown.status, shown.err) == (0, "")
    assert len(shown.out.splitlines()) <= 40
    for row in (
        r"GPT-4/Vanilla +certified +84\.5% +0\.69",
        r"GPT-4/CoT +inconclusive",
        r"Falcon/CoT +rejected .* \+0\.43 ✗",
        r"LLaMA2/Vanilla +rejected .* \+0\.25 ✗",
        r"agreement by -3\.1 points",
        r"12 points further to its own answers",
        r"raters agree only 67\.8%",
    ):
        assert re.search(row, shown.out), row
    [command] = re.findall(r"^\$ calibrate (.*)", shown.out, re.MULTILINE)
    assert cli(*shlex.split(command)).status == 0

    live = json.loads((tmp_path / "reports/demo/result.json").read_bytes())
    assert set(live["judges"]) == {"word-overlap", "longer", "learned"}
    assert (tmp_path / "reports/demo/demo-lab/studies/replies.sqlite").stat().st_size > 0
