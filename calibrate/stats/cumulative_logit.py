"""Ordered labels from a weighted sum of inputs (McCullagh, 1980), with no weight below zero.

The chance of label k or lower is the logistic function of cut k less the sum. With two labels this
is logistic regression. scikit-learn has neither more ordered labels nor bounds on the weights.
"""

import numpy as np

from calibrate.core.arrays import Floats

PENALTY = 3.0
"""On half the sum of the squared weights: scikit-learn's `C` is one over it."""

_LEAST_GAP = 1e-3
_UNSEEN = 0.01
"""Of an item, added to each label, so that one which nobody gave still has a finite cut."""


def label_chances(sums: Floats, cuts: Floats) -> Floats:
    """Items x labels."""
    return np.diff(_at_most(sums, cuts), axis=1)


def fit_cumulative_logit(
    inputs: Floats, human: Floats, *, symmetric: bool = False
) -> tuple[Floats, Floats]:
    """The weights and the cuts. `human` holds each item's shares over the labels.

    With `symmetric`, there are three labels, and negating the inputs swaps the outer two.
    """
    from scipy.optimize import minimize  # Slow to import, and only fitting needs it.

    width, labels = inputs.shape[1], human.shape[1]
    inputs = np.vstack([inputs, np.zeros(width)])
    human = np.vstack([human, np.full(labels, _UNSEEN)])
    # The cuts are sums of steps, so that bounds alone keep them in order.
    to_cuts = np.array([[-1.0], [1.0]]) if symmetric else np.tri(labels - 1)
    steps = to_cuts.shape[1]

    def loss(numbers: Floats) -> tuple[float, Floats]:
        weights = numbers[:width]
        at_most = _at_most(inputs @ weights, to_cuts @ numbers[width:])
        chances = np.maximum(np.diff(at_most, axis=1), 1e-12)
        by_cut = np.diff(human / chances, axis=1) * (at_most * (1 - at_most))[:, 1:-1]
        slope = [PENALTY * weights - by_cut.sum(axis=1) @ inputs, by_cut.sum(axis=0) @ to_cuts]
        value = PENALTY / 2 * weights @ weights - (human * np.log(chances)).sum()
        return float(value), np.concatenate(slope)

    first = _LEAST_GAP if symmetric else None
    bounds = [(0.0, None)] * width + [(first, None)] + [(_LEAST_GAP, None)] * (steps - 1)
    start = np.concatenate([np.zeros(width), np.full(steps, 1 / steps)])
    # To the limit of the arithmetic, so that rounded numbers do not depend on the path.
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 0, "gtol": 1e-7}
    )
    return found.x[:width], to_cuts @ found.x[width:]


def _at_most(sums: Floats, cuts: Floats) -> Floats:
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    return np.asarray((1 + np.tanh((edges - sums[:, None]) / 2)) / 2)
