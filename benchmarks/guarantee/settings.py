"""The settings that the simulation covers."""

from itertools import product

from benchmarks.guarantee.trials import Setting
from benchmarks.guarantee.worlds import World

SIZES = (30, 50, 200, 1000)
HIGH_SHARES = (0.5, 0.9)

# Task, gate, fault, and what else is special.
_CASES: list[tuple[str, str, str, dict[str, float]]] = [
    ("binary", "agreement", "opposite", {}),
    ("binary", "kappa", "opposite", {}),
    ("binary", "kappa", "lenient", {"limit": 0.8}),
    ("binary", "recall_pass", "harsh", {}),
    ("binary", "recall_fail", "lenient", {}),
    ("binary", "position_bias", "first", {}),
    ("binary", "length_bias", "side", {}),
    ("binary", "self_preference", "side", {}),
    ("graded", "within_one", "opposite", {}),
    ("graded", "weighted_kappa", "opposite", {}),
    ("graded", "leniency", "lenient", {}),
    ("graded", "length_bias", "side", {}),
    ("pairwise", "agreement", "opposite", {}),
    ("pairwise", "kappa", "opposite", {}),
    ("pairwise", "position_bias", "first", {}),
    ("pairwise", "length_bias", "side", {}),
    ("pairwise", "self_preference", "side", {}),
    ("binary", "agreement", "opposite", {"grouped": True}),
    ("binary", "kappa", "opposite", {"grouped": True}),
    ("binary", "recall_fail", "lenient", {"grouped": True}),
    ("binary", "length_bias", "side", {"grouped": True}),
    ("graded", "weighted_kappa", "opposite", {"grouped": True}),
    ("pairwise", "position_bias", "first", {"grouped": True}),
    ("binary", "agreement", "failure", {}),
    ("binary", "kappa", "failure", {}),
    ("pairwise", "length_bias", "side", {"lost_calls": 0.1}),
    ("binary", "agreement", "opposite", {"looks": 10}),
    ("binary", "kappa", "opposite", {"looks": 3}),
]


def all_settings() -> list[Setting]:
    found = []
    for (task, gate, fault, special), high_share, items in product(_CASES, HIGH_SHARES, SIZES):
        grouped, lost = bool(special.get("grouped")), special.get("lost_calls", 0.0)
        world = World(task, gate, fault, high_share, grouped, lost)
        found.append(Setting(world, items, special.get("limit"), int(special.get("looks", 1))))
    return found
