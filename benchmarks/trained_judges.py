"""What a trained judge gains, and how often it is wrongly certified.

`python -m benchmarks.trained_judges gain FOLDER` reads the public sets in FOLDER/NAME.
`python -m benchmarks.trained_judges guarantee [FITS]` simulates certifying it.
"""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from calibrate._run.api import ask_judges
from calibrate._run.run_plan import plan_run
from calibrate.core.arrays import Flags
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import BINARY
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.ensembles.dev_items import DevItems
from calibrate.ensembles.fitting import Examples, fit
from calibrate.ensembles.model import Inputs, model_votes, settled
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.runner.run_state import RunOptions
from calibrate.stats.scores import best_cut_off
from calibrate.stats.votes import Votes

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
    """The items of a group are alike in quality and in noise."""

    def draw(self, random: np.random.Generator, count: int, size: int) -> Examples:
        groups = np.arange(count) // size
        drawn = random.normal(size=(groups[-1] + 1, self.members + 1))[groups]
        quality, noise = drawn[:, :1], drawn[:, 1:] * np.sqrt(self.members) / 2
        scores = np.tanh((quality + noise) / 2).T / 2
        votes = {f"j{n}": Votes((each >= 0) * 1, np.abs(each)) for n, each in enumerate(scores)}
        human, sources = np.eye(2)[(quality[:, 0] > -0.3) * 1], dict.fromkeys(votes, "score")
        return Examples(Inputs(count, votes, {}), sources, BINARY, human, groups)


WORLDS = (World(3, 200, 300), World(12, 30, 100), World(3, 150, 400, group_size=5))
TESTS_PER_FIT = 10


def wrong_certificates(world: World, fits: int) -> tuple[int, int]:
    """How many tests certify a frozen judge, and one that was trained on its test items.

    The floor is a hair above each judge's true agreement, which is the worst case.
    """
    random = np.random.default_rng([world.members, world.dev])
    population, wrong = world.draw(random, 100_000, 1), [0, 0]
    others = dict.fromkeys(["min_kappa", "min_recall", "max_length_bias"])
    for _ in range(fits):
        dev = world.draw(random, world.dev, world.group_size)
        tests = [world.draw(random, world.test, world.group_size) for _ in range(TESTS_PER_FIT)]
        for side, (model, tried) in enumerate([(fit(dev), tests), (fit(tests[0]), tests[:1])]):
            codes = model_votes(model, population.inputs).codes
            truth = float((codes == population.human[:, 1]).mean())
            policy = Policy(min_agreement=truth + 0.001, **others)
            for test in tried:
                design = SamplingDesign(test.groups) if world.group_size > 1 else INDEPENDENT
                items = Items(BINARY, np.arange(world.test), test.human, design)
                judged = JudgedItems.always_saying(items, model_votes(model, test.inputs).codes)
                evidence = evidence_for(judged, ["agreement"])
                gate = gates_for(policy, BINARY)[0]
                wrong[side] += gate.decide_from(evidence, 1 - policy.confidence).status == "passed"
    return wrong[0], wrong[1]


def guarantee(fits: str = "200") -> None:
    print("| Members | Dev | Test | Group size | Wrongly certified | If trained on test |")
    print("|--:|--:|--:|--:|--:|--:|")
    for world in WORLDS:
        frozen, leaky = np.array(wrong_certificates(world, int(fits))) / int(fits)
        print(
            f"| {world.members} | {world.dev} | {world.test} | {world.group_size} "
            f"| {frozen / TESTS_PER_FIT:.1%} | {leaky:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    {"gain": gain, "guarantee": guarantee}[sys.argv[1]](*sys.argv[2:])
