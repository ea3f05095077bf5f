"""The settings that the simulation covers."""

from dataclasses import dataclass, replace

from benchmarks.fewer_labels.populations import USUAL_GROUPS, World
from benchmarks.fewer_labels.trials import POOL, FalseRate, false_certification


@dataclass(frozen=True)
class Setting:
    name: str
    metric: str
    size: int
    world: World
    pool: int = POOL
    later: bool = False

    def false_rate(self, studies: int) -> FalseRate:
        population, options = self.world.population(), {"pool_size": self.pool, "later": self.later}
        return false_certification(population, self.metric, self.size, studies, **options)


_ERRS, _LEANS = World(0.1), World(0.1, "side")
_BLIND = World(0.1, shared=1)
_PAIRS, _GRADES = World(0.1, task="pairwise"), World(0.1, task="graded")

FALSE_SETTINGS = (
    Setting("Four judges, 85% pass", "agreement", 155, World(0.1, pass_rate=0.85)),
    Setting("Independent errors", "agreement", 110, World(0.1, shared=0)),
    Setting("One judge, 85% pass", "agreement", 175, World(0.1, pass_rate=0.85, judges=1)),
    Setting("Blind spot", "agreement", 205, _BLIND),
    Setting("Blind spot", "length_bias", 205, replace(_LEANS, shared=1)),
    Setting("Blind spot, 90% pass", "recall_fail", 245, World(0.3, "lenient", "binary", 0.9, 4, 1)),
    Setting("90% pass", "kappa", 245, World(0.095, pass_rate=0.9)),
    Setting("85% pass", "length_bias", 155, replace(_LEANS, pass_rate=0.85)),
    Setting("Tiny strata: 12 on 100 labels", "agreement", 100, World(0.195, shared=0)),
    Setting(
        "Tiny strata: pool of 300, 97% pass", "agreement", 100, World(0.1, pass_rate=0.97), 300
    ),
    Setting("Groups of 1 to 6", "agreement", 205, World(0.1, group_sizes=USUAL_GROUPS)),
    Setting("Groups of 5, blind spot", "agreement", 205, replace(_BLIND, group_sizes=(5,))),
    Setting(
        "Groups of 5 to 40, blind spot", "agreement", 205, replace(_BLIND, group_sizes=(5, 15, 40))
    ),
    Setting("Groups of 1 to 6", "length_bias", 205, replace(_LEANS, group_sizes=USUAL_GROUPS)),
    Setting("Half of the errors skipped", "agreement", 205, replace(_ERRS, skipped_faults=0.5)),
    Setting("Half of the errors skipped", "length_bias", 205, replace(_LEANS, skipped_faults=0.5)),
    Setting("4% of calls fail", "agreement", 205, World(0.06, failed_calls=0.04)),
    Setting("Second candidate", "agreement", 155, World(0.04, pass_rate=0.85), later=True),
    Setting("Second candidate", "length_bias", 205, World(0.04, "side"), later=True),
    Setting("Three repeats", "agreement", 155, World(0.1, repeats=3)),
    Setting("Grades", "within_one", 205, _GRADES),
    Setting("Grades", "weighted_kappa", 155, World(0.33, task="graded")),
    Setting("Grades", "leniency", 155, World(0.26, "lenient", "graded")),
    Setting("Pairs", "agreement", 155, _PAIRS),
    Setting("Pairs", "position_bias", 155, World(0.2, "first", "pairwise")),
    Setting("Pairs", "length_bias", 155, World(0.2, "side", "pairwise")),
    Setting("15% its own answers", "self_preference", 250, replace(_LEANS, own_share=0.15)),
    Setting(
        "Pairs, 20% with its own answer",
        "self_preference",
        200,
        World(0.2, "side", "pairwise", own_share=0.1),
    ),
    Setting("Required slice of 20%", "agreement", 350, replace(_ERRS, slice_share=0.2)),
    Setting("One stratum", "agreement", 155, World(0.25)),
)

# Judges, the shared part of errors, the pass rate, and the most labels that it should take.
TARGETS = (
    (4, 0.3, 0.85, 155),
    (4, 0.3, 0.5, 205),
    (4, 0.3, 0.9, 245),
    (4, 0.0, 0.5, 110),
    (1, 0.0, 0.85, 175),
)

# Each with the size that the search starts from.
GAIN_SETTINGS = (
    ("One judge", World(0.05, judges=1), 230),
    ("Four, all errors shared", World(0.05, shared=1), 250),
    ("Three repeats, no rivals", World(0.05, judges=1, shared=0, repeats=3), 200),
    ("Grades", World(0.05, task="graded"), 170),
    ("Pairs", World(0.05, task="pairwise"), 150),
    ("15% its own answers", World(0.05, own_share=0.15), 350),
    ("Required slice of 20%", World(0.05, slice_share=0.2), 650),
)
