"""What `improve` gains and wrongly claims, with scripted judges: `python -m benchmarks.improving`.

Name a part to run it alone: `rules`, `noise` or `check`. None of it says what a real model gains.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

import calibrate
from calibrate._improve.gain import measure_gain
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from tests.calling.scripted_server import ScriptedServer
from tests.improving.hidden_rules import judge_by_guidance, model, reword, write_lab


def hidden_rules(runs: int = 10) -> None:
    """100 dev labels; then the study runs on 200 test items, with any new judge."""
    before, after, claimed = [], [], 0
    for seed in range(runs):
        with ScriptedServer(model(), remember=False) as server, TemporaryDirectory() as folder:
            study = write_lab(Path(folder), server, test=200, seed=seed)
            if files := calibrate.improve(study, "helpdesk").files:
                keys = yaml.safe_load(study.read_text(encoding="utf-8"))
                keys["judges"] += yaml.safe_load(files.entry)
                study.write_text(yaml.safe_dump(keys), encoding="utf-8")
            judges = calibrate.run(study, notify=lambda _: None).findings.result.judges.values()
        scores = [judge.metrics["agreement"].estimate for judge in judges]
        before.append(scores[0])
        after.append(scores[-1])
        claimed += bool(files)
    print(
        f"hidden rules: claimed in {claimed} of {runs}; test agreement {np.mean(before):.1%} to "
        f"{np.mean(after):.1%}; least gain {np.subtract(after, before).min():.1%}"
    )


def noise(runs: int = 100) -> None:
    """100 dev labels, and a judge that is right 80% of the time whatever its guidance."""
    script = model(reword, partial(judge_by_guidance, noise=0.2, knows_all=True))
    checked = claimed = 0
    for seed in range(runs):
        with ScriptedServer(script, remember=False) as server, TemporaryDirectory() as folder:
            found = calibrate.improve(write_lab(Path(folder), server, seed=seed), "helpdesk")
        checked += found.gain is not None
        claimed += found.improved
    print(f"noise: a rewrite won the search in {checked} of {runs}; claimed in {claimed}")


def judged(labels: np.ndarray, said: np.ndarray, scale: Scale = BINARY, group: int = 1):
    rows = np.arange(len(labels))
    items = Items(scale, rows, np.eye(len(scale.labels))[labels], SamplingDesign(rows // group))
    return JudgedItems.always_saying(items, said)


def claims(runs, items, before, after, shares=(0.45, 0.55), group=1, checks=1) -> int:
    """In how many runs any check claims a gain. A group's items are all right or all wrong."""
    scale = {2: BINARY, 3: PAIRWISE, 5: Scale.parse("1-5")}[len(shares)]
    random, claimed = np.random.default_rng([items, group, checks, len(shares)]), 0

    def judge(labels, accuracy):
        slips = (random.random(items) > accuracy)[np.arange(items) // group]
        said = (labels + slips * random.integers(1, len(shares), items)) % len(shares)
        return judged(labels, said, scale, group)

    for _ in range(runs):
        labels = random.choice(len(shares), items, p=shares)
        old = judge(labels, before)
        gains = (measure_gain(old, judge(labels, after), n + 1) for n in range(checks))
        claimed += any(gain.shown for gain in gains)
    return claimed


def check_alone() -> None:
    """The held-out check, as if every search had found a winner."""
    for runs, settings in [
        (1000, {"items": 50}),
        (300, {"items": 400}),
        (100, {"items": 50, "before": 0.6, "after": 0.9}),
        (100, {"items": 50, "after": 0.9}),
        (100, {"items": 200, "after": 0.9}),
        (200, {"items": 200, "shares": (0.1, 0.9)}),
        (200, {"items": 200, "group": 5}),
        (100, {"items": 200, "checks": 5}),
        (100, {"items": 200, "shares": (0.45, 0.1, 0.45)}),
        (100, {"items": 200, "shares": (0.1, 0.1, 0.2, 0.3, 0.3)}),
    ]:
        settings = {"before": 0.8, "after": 0.8} | settings
        print(f"{settings}: claimed in {claims(runs, **settings)} of {runs}", flush=True)


def main() -> None:
    parts = {"rules": hidden_rules, "noise": noise, "check": check_alone}
    with TemporaryDirectory() as empty:
        # The server speaks plain HTTP, so the trusted certificates need not be loaded each time.
        os.environ.pop("SSL_CERT_FILE", None)
        os.environ["SSL_CERT_DIR"] = empty
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
