"""docs/fewer-labels.md as written, on fewer logs, with recorded judges and a perfect rater."""

from pathlib import Path

import openpyxl

import calibrate
from calibrate.data.schema.blind_codes import unseal
from tests.conftest import ROOT
from tests.package.test_manual import blocks, run_command
from tests.queues.pools import pool

SAMPLES, VERDICTS, TRUTH = pool(1500, errors=0.01)
STUDY = Path("judges", "logs.yaml")


def fill_in(path):
    book = openpyxl.load_workbook(path)
    for row in book.worksheets[1].iter_rows(min_row=3):
        row[0].value = TRUTH[unseal(row[-1].value).id]
    book.save(path)


def label_up_to_the_planned_size():
    queue = calibrate.LabelQueue.load("judges/logs.queue.json")
    labels = TRUTH[queue.ids[: queue.size]].rename_axis("id").reset_index(name="label")
    calibrate.labels_import(labels.assign(queue=queue.name), out="labels.csv")


def test_the_guide_ends_in_a_certificate(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    STUDY.parent.mkdir()
    SAMPLES.to_json("logs.jsonl", orient="records", lines=True)
    Path("new.csv").write_text("id,label\n")
    for name, recorded in {"gpt": "good", "claude": "b"}.items():
        VERDICTS[VERDICTS["judge"] == recorded].assign(judge=name).to_csv(
            f"{name}.csv", index=False
        )
        Path("judges", f"{name}.yaml").write_text(f"recorded: ../{name}.csv")
    Path("verdicts.csv").write_bytes(Path("gpt.csv").read_bytes())
    for kind, text in blocks(ROOT / "docs" / "fewer-labels.md"):
        if kind == "yaml":
            with STUDY.open("a") as study:
                study.write(text)
        elif kind == "python":
            exec(text, {})
        for line in text.splitlines() if kind == "bash" else ():
            if "labels import" in line:
                fill_in(line.split()[3])
            run_command(cli, line)
            if "import batch" in line:
                label_up_to_the_planned_size()
    assert "gpt" in calibrate.Result.load("reports/logs").certified
