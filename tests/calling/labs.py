"""Small labs on disk, and scripted judges that know the right answers to their samples."""

import json
import re

import yaml

from calibrate.judges.config import JudgeConfig
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.store import Store
from tests.calling.scripted_server import verdict

AGREEMENT_ONLY = dict.fromkeys(["min_kappa", "min_recall", "max_length_bias", "max_position_bias"])
# With a gate left open, most of a run goes on working out how many more labels it needs.
NO_GATES = AGREEMENT_ONLY | dict.fromkeys(["min_agreement", "max_self_preference", "max_leniency"])


def single_samples(count, start=0):
    """Sound and faulty answers in turn. Length says nothing about the label."""
    return [
        {
            "id": f"s{number}",
            "question": f"What about item {number}?",
            "contexts": [f"First passage on {number}.", f"Second passage on {number}."],
            "answer": f"{'WRONG' if number % 2 else 'SOUND'} #{number:04}"
            + " so" * (number // 2 % 9),
            "label": "fail" if number % 2 else "pass",
        }
        for number in range(start, start + count)
    ]


def pair_samples(count):
    """The better answer is a and b in turn, and the longer and the shorter in turn."""
    samples = []
    for number in range(count):
        long, short = " with a good deal more to say", ""
        good, bad = (long, short) if number // 2 % 2 else (short, long)
        answers = [f"SOUND #{number:04}{good}", f"WRONG #{number:04}{bad}"][
            :: -1 if number % 2 else 1
        ]
        samples.append(
            {
                "id": f"p{number}",
                "question": f"What about item {number}?",
                "answer_a": answers[0],
                "answer_b": answers[1],
                "label": "b" if number % 2 else "a",
            }
        )
    return samples


def number_of(asked):
    return int(re.search(r"#(\d+)", asked.user)[1])


def right_label(asked):
    if "SOUND" in asked.user and "WRONG" in asked.user:
        return "a" if asked.user.index("SOUND") < asked.user.index("WRONG") else "b"
    return "pass" if "SOUND" in asked.user else "fail"


def perfect(asked):
    return verdict(right_label(asked))


def write_study(folder, judges, samples=None, *, file="study.yaml", **keys):
    """Write samples.jsonl and a study of it. `samples` is a list, or how many single ones."""
    rows = samples if isinstance(samples, list) else single_samples(samples or 4)
    folder.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / "samples.jsonl").write_text(lines, encoding="utf-8")
    study = {"samples": "samples.jsonl", "judges": judges, **keys}
    text = yaml.safe_dump(study, sort_keys=False, allow_unicode=True)
    (folder / file).write_text(text, encoding="utf-8")
    return folder / file


def configs(*entries):
    return [JudgeConfig.parse(entry, "test") for entry in entries]


def verdict_rows(runner, rows, *names):
    runner.ask(rows)
    runner.raise_if_stopped()
    return [row for name in names for row in runner.read(name, rows)]


def judged(*entries, samples=1, store=None, **options):
    """The runner's verdict rows and the first judge's profile, without a study or an analysis."""
    rows = samples if isinstance(samples, list) else single_samples(samples)
    with Store(store) as kept, Runner(configs(*entries), kept, RunOptions(**options)) as runner:
        return verdict_rows(runner, rows, *(entry["name"] for entry in entries)), runner.profile(
            entries[0]["name"]
        )


def stored_replies(path):
    with Store(path) as store:
        return store.execute("SELECT count(*) FROM replies")[0][0]
