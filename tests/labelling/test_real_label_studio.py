"""Push, annotate and pull against a real server that the test starts: `make test-label-studio`."""

import os
import re
import secrets
import socket
import subprocess
import sys
from urllib.request import urlopen

import pandas as pd
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from calibrate.data.schema.labels import read_labels
from tests.conftest import ROOT
from tests.labelling.tasks import TASKS, Task, labels_by_rater

pytestmark = pytest.mark.live

TOKEN, PASSWORD, OWNER = secrets.token_hex(20), secrets.token_hex(8), "first@example.com"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    data = tmp_path_factory.mktemp("label-studio")
    account = {"USERNAME": OWNER, "PASSWORD": PASSWORD, "USER_TOKEN": TOKEN}
    command = [
        sys.executable,
        ROOT / "scripts" / "start_label_studio.py",
        f"--port={port}",
        f"--data={data}",
    ]
    environment = os.environ | {f"LABEL_STUDIO_{name}": value for name, value in account.items()}
    with (data / "log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    address = f"http://127.0.0.1:{port}"
    try:
        wait = Retrying(
            wait=wait_fixed(2), stop=stop_after_delay(900) | (lambda _: process.poll() is not None)
        )
        wait(urlopen, f"{address}/health").close()
        yield address
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def studio(url, monkeypatch):
    from label_studio_sdk import LabelStudio

    monkeypatch.setenv("LABEL_STUDIO_URL", url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", TOKEN)
    return LabelStudio(base_url=url, api_key=TOKEN)


def project_named(studio, title):
    return next(project for project in studio.projects.list() if project.title == title)


def open_project(page, url, project):
    page.goto(f"{url}/user/login/")
    page.fill("#email", OWNER)
    page.fill("#password", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.goto(f"{url}/projects/{project.id}/data?labeling=1")


def submit(page):
    with page.expect_response(
        lambda response: response.request.method == "POST" and "annotations" in response.url
    ):
        page.get_by_role("button", name="Submit").first.click()


def choose(label):
    return [
        {
            "from_name": "verdict",
            "to_name": "answer",
            "type": "choices",
            "value": {"choices": [label]},
        }
    ]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_push_annotate_pull(task, studio, cli, tmp_path):
    push = [
        "labels",
        "push",
        task.write(tmp_path),
        *task.options,
        "--project",
        task.name,
        "--raters",
        2,
    ]
    assert [cli(*push).status, cli(*push).status] == [0, 0]
    tasks = list(studio.tasks.list(project=project_named(studio, task.name).id))
    assert len(tasks) == len(task.rows)
    assert "secret" not in str([each.data for each in tasks])

    second = studio.users.create(username=task.name, email=f"{task.name}@example.com")
    shown = [" ".join(text for _, text in sorted(each.data.items())) for each in tasks]
    for each, text in zip(tasks, shown, strict=True):
        studio.annotations.create(each.id, result=choose(task.label_for(text)))
    studio.annotations.create(
        tasks[0].id, result=choose(task.label_for(shown[0])), completed_by=second.id
    )
    studio.annotations.create(tasks[1].id, result=[], was_cancelled=True, completed_by=second.id)
    studio.annotations.create(tasks[2].id, result=choose("perhaps"), completed_by=second.id)

    out = tmp_path / "labels.csv"
    earlier = next(iter(task.right_labels.values()))
    out.write_text(f"id,rater,label\nelsewhere,earlier,{earlier}\n", encoding="utf-8")
    pulled = cli("labels", "pull", task.name, "--out", out)

    labels = labels_by_rater(out)
    assert labels[OWNER] == task.right_labels
    assert len(labels[second.email]) == 1
    assert labels[second.email].items() < task.right_labels.items()
    assert labels["earlier"] == {"elsewhere": earlier}
    assert "perhaps" in pulled.said
    before = out.read_bytes()
    cli("labels", "pull", task.name, "--out", out)
    assert out.read_bytes() == before


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_a_label_given_in_the_browser_comes_back(task, studio, url, page, cli, tmp_path):
    markup = "<b>Bold?</b> 费用是 $5。"
    one = Task(task.name, [task.rows[0] | {"question": markup}], task.options)
    title = f"browser {task.name}"
    cli("labels", "push", one.write(tmp_path), *one.options, "--project", title)

    open_project(page, url, project_named(studio, title))
    page.get_by_text(markup).last.wait_for()
    label = one.label_for(" ".join(page.locator(".judged").all_inner_texts()))
    places = {"pass": 0, "4": 3, "a": 0, "b": 2}
    page.locator(".ask label").nth(places[label]).click()
    page.get_by_placeholder("Comment (optional)").fill("Sure.")
    page.screenshot(path=tmp_path / "labelling.png")
    submit(page)

    cli("labels", "pull", title, "--out", tmp_path / "labels.csv")
    assert labels_by_rater(tmp_path / "labels.csv") == {OWNER: one.right_labels}
    assert pd.read_csv(tmp_path / "labels.csv")["comment"].tolist() == ["Sure."]


@pytest.mark.parametrize(
    ("language", "hint"), [("en", "Comment (optional)"), ("zh", "备注（选填）")]
)
def test_several_questions_with_comments_come_back(
    language, hint, studio, url, page, cli, tmp_path
):
    binary, graded, _ = TASKS
    three = Task("binary", binary.rows[:3], ())
    names = ["faithfulness", "answer-relevance", "conciseness"]
    title = f"several {language}"
    push = ["labels", "push", three.write(tmp_path), "--project", title, "--language", language]
    push += [*(f"--rubric={name}" for name in names), "--scale", "answer-relevance=1-4"]
    assert re.search("3 added|新增 3 条", cli(*push).out)
    assert re.search("0 added, 3 there already|新增 0 条，已有 3 条", cli(*push).out)
    assert re.search("was not made from|不是用这套", cli(*push[:-2]).err)
    out = tmp_path / "labels.csv"
    assert cli("labels", "pull", title, "--out", out).status == 0

    project = project_named(studio, title)
    open_project(page, url, project)
    expected, waiting = [], {row["answer"]: row["id"] for row in three.rows}
    while waiting:
        page.locator(".judged", has_text=re.compile("|".join(map(re.escape, waiting)))).wait_for()
        shown = page.locator(".judged").inner_text()
        item = waiting.pop(next(answer for answer in waiting if answer in shown))
        labels = [binary.label_for(shown), graded.label_for(shown), "pass" if waiting else "skip"]
        for place, (name, label) in enumerate(zip(names, labels, strict=True)):
            ask = page.locator(".ask").nth(place)
            choice = ask.locator("label").nth(
                {"pass": 0, "fail": 1, "skip": 2, "1": 0, "4": 3}[label]
            )
            if label.isdecimal():  # By the key that the page shows.
                ask.get_by_role("heading").first.click()
                page.keyboard.press(re.search(r"\[([a-z])\]", choice.inner_text())[1])
            else:
                choice.click()
            comment = f"{item}，{name}" if place < 2 else ""
            ask.get_by_placeholder(hint).fill(comment)
            expected += [] if label == "skip" else [(item, name, label, comment)]
        page.screenshot(path=tmp_path / "last-question.png")
        page.locator(".ask").first.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / "first-question.png")
        submit(page)

    assert "1 skipped annotation" in cli("labels", "pull", title, "--out", out).out
    files = [out]
    for kind, suffix in (("JSON", "json"), ("JSON_MIN", "json"), ("CSV", "csv")):
        export = tmp_path / f"{kind}.{suffix}"
        export.write_bytes(
            b"".join(studio.projects.exports.download_sync(project.id, export_type=kind))
        )
        files.append(tmp_path / f"from-{kind}.csv")
        assert cli("labels", "import", export, "--out", files[-1]).status == 0
    for file in files:
        table = pd.read_csv(file, dtype=str, keep_default_na=False)
        rows = table[["id", "criterion", "label", "comment"]].itertuples(index=False, name=None)
        assert sorted(rows) == sorted(expected)
        assert table["judged"].str.startswith("text1").all()


def test_only_the_overlap_is_offered_to_a_second_rater(studio, cli, tmp_path):
    import httpx

    task = TASKS[0]
    push = ["labels", "push", task.write(tmp_path), *task.options, "--project", "shared"]
    assert [cli(*push, "--raters", 2, "--overlap", 3).status for _ in range(2)] == [0, 0]
    project = project_named(studio, "shared").id
    other = studio.users.create(username="other", email="other@example.com")
    for each in studio.tasks.list(project=project):
        studio.annotations.create(each.id, result=choose("pass"), completed_by=other.id)

    address = f"{os.environ['LABEL_STUDIO_URL']}/api/projects/{project}/next"
    while (
        offered := httpx.get(
            address, headers={"Authorization": f"Token {TOKEN}"}, follow_redirects=True
        )
    ).is_success:
        comment = {"from_name": "comment", "to_name": "answer", "type": "textarea"}
        result = [*choose("fail"), comment | {"value": {"text": ["没有依据"]}}]
        studio.annotations.create(offered.json()["id"], result=result)

    out = tmp_path / "labels.csv"
    cli("labels", "pull", "shared", "--out", out)
    assert {rater: len(own) for rater, own in labels_by_rater(out).items()} == {
        OWNER: 3,
        other.email: 12,
    }
    for kind, suffix in (("JSON", "json"), ("JSON_MIN", "json"), ("CSV", "csv")):
        export = tmp_path / f"{kind}.{suffix}"
        export.write_bytes(
            b"".join(studio.projects.exports.download_sync(project, export_type=kind))
        )
        for table in (read_labels(out).table, read_labels(export).table):
            assert table["comment"].dropna().tolist() == ["没有依据"] * 3
            assert (set(table["criterion"]), table["judged"].count()) == ({"faithfulness"}, 15)


def test_a_wrong_token_is_bad_input_and_is_not_echoed(studio, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0" * 40)
    outcome = cli("labels", "pull", "binary", "--out", tmp_path / "labels.csv")
    assert outcome.status == 2
    assert "Account & Settings" in outcome.said
    assert "0" * 40 not in outcome.said
