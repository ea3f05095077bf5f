"""The manual's commands, run in a new lab against a server that knows the starter set's labels."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.calling.scripted_server import verdict
from tests.conftest import ROOT
from tests.judges.helpers import blocks_of

STARTER = ROOT / "human_labels" / "starter"
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These need raters: test_tutorial.py.
RUN_ELSEWHERE = {"tutorial.md", "tutorial.zh.md"}


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))


def is_runnable(page):
    return page.name not in RUN_ELSEWHERE and any(
        kind in ("bash", "python") for kind, _ in blocks(page)
    )


@pytest.fixture
def lab(tmp_path, monkeypatch, server, cli):
    """A new lab, with keys, and the files that the pages say a reader already has."""
    monkeypatch.chdir(tmp_path)
    cli("init")
    samples = pd.read_json(STARTER / "samples.jsonl", lines=True)
    labels = pd.read_csv(STARTER / "labels.csv")[["id", "label"]]
    labelled = samples.merge(labels)
    right = labelled.set_index(["question", "answer"])["label"].to_dict()

    def knows_the_labels(asked):
        shown = blocks_of(asked.user)
        label = right[shown["question"], shown["answer"]]
        binary = "pass" in str(asked.schema["properties"]["verdict"])
        return verdict(label if binary else {"pass": 5, "fail": 1}[label])

    server.script = knows_the_labels
    Path(".env").write_text(
        f"OPENAI_BASE_URL={server.openai_url}\nANTHROPIC_BASE_URL={server.anthropic_url}\n"
        "OPENAI_API_KEY=made-up\nANTHROPIC_API_KEY=made-up\n",
        encoding="utf-8",
    )
    samples[:60].to_json("new.jsonl", orient="records", lines=True)
    labelled.assign(gpt=labelled["label"], ragas=0.9).to_csv("answers.csv", index=False)
    for prefix in ("", "old-"):
        labels[:150].to_csv(f"{prefix}labels.csv", index=False)
        labels.rename(columns={"label": "verdict"}).to_csv(f"{prefix}verdicts.csv", index=False)


def run_command(cli, line):
    command, *redirection = re.split(r" >>? ", line)
    program, *arguments = shlex.split(command, comments=True)
    outcome = cli(*arguments)
    assert (program, outcome.status) == ("calibrate", 0), f"{line}\n{outcome.out}{outcome.err}"
    if redirection:
        Path(redirection[0].strip('"$')).write_text(outcome.out, encoding="utf-8")
    return outcome


@pytest.mark.parametrize("page", [*filter(is_runnable, PAGES)], ids=lambda page: page.name)
def test_a_pages_commands_work_as_written(page, lab, cli):
    for kind, text in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(text, {})
        elif kind == "bash":
            for line in text.splitlines():
                run_command(cli, line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
