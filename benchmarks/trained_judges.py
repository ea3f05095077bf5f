"""What a trained judge gains, and how often it is wrongly certified.

`python -m benchmarks.trained_judges gain FOLDER` reads the public sets in FOLDER/NAME.
`python -m benchmarks.trained_judges guarantee [STUDIES]` simulates certifying it.
"""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from calibrate._certify.analysis import analyse
from calibrate._run.api import ask_judges
from calibrate._run.run_plan import plan_run
from calibrate.core.arrays import Flags, Floats
from calibrate.core.policy import Policy
from calibrate.core.records import VERDICT_COLUMNS, Dataset, JudgeProfile, Verdicts
from calibrate.core.scales import BINARY
from calibrate.ensembles.dev_items import DevItems
from calibrate.ensembles.fitting import Examples, fit
from calibrate.ensembles.model import Inputs, model_votes, settled
from calibrate.ensembles.profiles import combined_profiles
from calibrate.ensembles.recipe import Combination
from calibrate.ensembles.verdicts import with_combined
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.runner.run_state import RunOptions
from calibrate.stats.scores import best_cut_off
from calibrate.stats.votes import Votes, distance_from

SPLITS, DEV_LABELS = 20, 200
OVERLAP = {"name": "overlap", "model": "builtin/word-overlap"}


@dataclass(frozen=True)
class RealSet:
    folder: str
    keys: dict[str, object] = field(default_factory=dict)
    overlap: bool = False
    """Whether word overlap is a member, beside any recorded judges."""


REAL_SETS = (
    RealSet("mtrag", {"scale": "1-4", "pass_at": 3}),
    RealSet("mtrag", {"scale": "1-4", "pass_at": 3}, overlap=True),
    RealSet("citecheck-zh", overlap=True),
    RealSet("trust-or-escalate"),
    RealSet("pandalm"),
    RealSet("cebab-stars", {"scale": "1-5"}),
    RealSet("llmbar"),
    RealSet("mtbench"),
)


def _judged(study: Path) -> tuple[Dataset, Verdicts]:
    plan = plan_run(study, None, RunOptions(), early_stop=False)
    return plan.dataset, ask_judges(plan, RunOptions(), lambda _: None)[0]


def _examples(real: RealSet, data: Path) -> tuple[Examples, list[Calls]]:
    folder = data.resolve() / real.folder
    recorded = [{"recorded": str(path)} for path in folder.glob("verdicts.csv")]
    tables = {"samples": str(folder / "samples.jsonl"), "labels": str(folder / "labels.csv")}
    with TemporaryDirectory() as scratch:
        study = Path(scratch) / "study.yaml"
        judges = recorded + [OVERLAP] * real.overlap
        study.write_text(yaml.safe_dump(tables | real.keys | {"judges": judges}))
        dataset, verdicts = _judged(study)
    items = DevItems.of(replace(dataset, samples=dataset.samples.assign(split="dev")))
    calls = [each for _, each in calls_by_judge(items.dataset, verdicts)]
    return items.examples(list(verdicts.judges), verdicts), calls


def _kappa(examples: Examples, codes: np.ndarray, kept: Flags) -> float:
    """Over all calls, as a result gives it. `codes` is items x calls."""
    human = np.repeat(examples.human[kept], codes.shape[1], axis=0)
    return replace(examples, human=human).kappa(codes[kept].ravel())


def _tuned(examples: Examples, calls: Calls, dev: Flags) -> np.ndarray:
    """A scoring judge's verdicts at the cut-off that is best on dev."""
    if calls.scores is None or examples.scale.task != "binary":
        return calls.codes
    best = best_cut_off(calls.scores[dev, 0], examples.human[dev, 1])
    return np.where(np.isnan(calls.scores), calls.codes, calls.scores >= best.threshold)


def one_split(examples: Examples, members: list[Calls], seed: int) -> list[float]:
    """Test kappa of the best single judge, as it is and tuned, and trained; and any fallback."""
    place = np.random.default_rng(seed).permutation(examples.groups.max() + 1)[examples.groups]
    dev = place < np.sort(place)[DEV_LABELS]  # Whole groups, so at most that many.
    singles = (
        max(rivals, key=lambda codes: _kappa(examples, codes, dev))
        for rivals in ([c.codes for c in members], [_tuned(examples, c, dev) for c in members])
    )
    model = fit(examples.take(dev))
    votes = model_votes(model, examples.inputs)
    orders = [settled(votes, side) for side in (False, True)] if model.settles_flips else []
    trained = np.column_stack(orders or [votes.codes])
    return [*(_kappa(examples, codes, ~dev) for codes in (*singles, trained)), not model.weights]


def gain(data: str) -> None:
    print("| Set | Members | Best single | With its best cut-off | Trained | Gain | Fell back |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for real in REAL_SETS:
        examples, members = _examples(real, Path(data))
        found = np.array([one_split(examples, members, seed) for seed in range(SPLITS)])
        single, tuned, trained, fell_back = found.mean(axis=0)
        print(
            f"| {real.folder}{', with word overlap' * real.overlap} | {len(members)} "
            f"| {single:.3f} | {tuned:.3f} | {trained:.3f} | {trained - single:+.3f} "
            f"| {fell_back:.0%} |",
            flush=True,
        )


@dataclass(frozen=True)
class World:
    """Each member scores an item's hidden quality with noise, and people pass a high quality."""

    members: int
    dev: int
    test: int
    group_size: int = 1
    """The items of a group are alike in quality and in noise. One group straddles the split."""

    def draw(self, random: np.random.Generator, count: int, size: int) -> tuple[Flags, Floats]:
        drawn = random.normal(size=(-(-count // size), self.members + 1)).repeat(size, axis=0)
        quality, noise = drawn[:count, :1], drawn[:count, 1:] * np.sqrt(self.members) / 2
        return quality[:, 0] > -0.3, (1 / (1 + np.exp(-quality - noise))).round(6)


WORLDS = (World(3, 200, 300), World(12, 30, 100), World(3, 152, 398, group_size=5))


def wrongly_certified(world: World, seed: int) -> bool:
    """The floor is set a hair above the frozen judge's true agreement, which is the worst case."""
    random, count = np.random.default_rng([seed, world.members, world.dev]), world.dev + world.test
    names, ids = [f"j{n}" for n in range(world.members)], np.arange(count)
    passes, scores = world.draw(random, count, world.group_size)
    split, group = np.where(ids < world.dev, "dev", "test"), ids // world.group_size
    samples = pd.DataFrame({"id": ids, "group": group, "split": split}).astype("str")
    labels = samples[["id"]].assign(rater="person", label=np.where(passes, "pass", "fail"))
    dataset, members = Dataset(samples, labels, BINARY), [JudgeProfile(n, BINARY) for n in names]
    table = pd.DataFrame(scores, columns=names).assign(id=samples["id"], order="ab", repeat=0)
    table = table.melt(["id", "order", "repeat"], var_name="judge", value_name="score")
    verdicts = Verdicts(table.reindex(columns=VERDICT_COLUMNS), tuple(members))
    model = fit(DevItems.of(dataset).examples(members, verdicts))
    recipe = Combination(name="learned", trained=names)
    [judge] = combined_profiles([recipe], members, dataset, (), {"learned": model})
    table = with_combined(dataset, verdicts, [judge], samples["id"]).table

    passes, scores = world.draw(random, 100_000, 1)
    votes = [Votes((each >= 0.5) * 1, distance_from(each, 0.5)) for each in scores.T]
    inputs = Inputs(len(passes), dict(zip(names, votes, strict=True)), {})
    truth = float((model_votes(model, inputs).codes == passes).mean())
    others = dict.fromkeys(["min_kappa", "min_recall", "max_length_bias"])
    policy = Policy(min_agreement=truth + 0.001, looks=1, **others)
    alone = Verdicts(table[table["judge"] == "learned"], (JudgeProfile("learned", BINARY),))
    return analyse(dataset, alone, policy).result.judges["learned"].certified


def guarantee(studies: str = "400") -> None:
    print("| Members | Dev items | Test items | Group size | Wrongly certified |")
    print("|--:|--:|--:|--:|--:|")
    for world in WORLDS:
        wrong = sum(wrongly_certified(world, seed) for seed in range(int(studies)))
        print(
            f"| {world.members} | {world.dev} | {world.test} | {world.group_size} "
            f"| {wrong} of {studies} |",
            flush=True,
        )


if __name__ == "__main__":
    {"gain": gain, "guarantee": guarantee}[sys.argv[1]](*sys.argv[2:])
