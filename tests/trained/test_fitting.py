from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.ensembles.fitting import Examples, fit
from calibrate.ensembles.model import Inputs, model_votes
from calibrate.ensembles.text_features import text_features
from calibrate.stats.cumulative_logit import PENALTY, fit_cumulative_logit
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes

GRADES = Scale.parse("1-5")


def noisy_members(scale, count=300, seed=0):
    """Three judges that see people's label through noise of their own."""
    random, top = np.random.default_rng(seed), len(scale.labels) - 1
    labels = random.integers(top + 1, size=count)
    votes = {}
    for name in "xyz":
        seen = labels + random.normal(0, 0.6 + top / 10, count)
        codes = np.rint(seen).clip(0, top).astype(int)
        votes[name] = Votes(codes, np.abs(seen - top / 2))
    human, sources = np.eye(top + 1)[labels], dict.fromkeys(votes, "score")
    return Examples(Inputs(count, votes, {}), sources, scale, human, np.arange(count))


def with_votes(examples, change):
    votes = {name: change(name, each) for name, each in examples.inputs.votes.items()}
    return replace(examples, inputs=replace(examples.inputs, votes=votes))


def test_two_labels_are_scikit_learns_logistic_regression():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(200, 3))
    labels = (inputs @ [1, 2, 0.5] + random.logistic(size=200) > 1) * 1
    theirs = LogisticRegression(C=1 / PENALTY, tol=1e-9).fit(inputs, labels)

    weights, cuts = fit_cumulative_logit(inputs, np.eye(2)[labels])

    assert weights == pytest.approx(theirs.coef_[0], abs=2e-3)
    assert cuts == pytest.approx(-theirs.intercept_, abs=2e-3)
    assert fit_cumulative_logit(inputs * [1, 1, -1], np.eye(2)[labels])[0][2] == 0


def test_grades_match_a_search_of_the_likelihood_without_gradients():
    random = np.random.default_rng(1)
    inputs = random.normal(size=200)
    labels = np.digitize(2 * inputs + random.logistic(size=200), [-1, 0.5, 2])

    def loss(numbers):
        edges, sums = np.array([-np.inf, *np.sort(numbers[1:]), np.inf]), numbers[0] * inputs
        chances = expit(edges[labels + 1] - sums) - expit(edges[labels] - sums)
        return PENALTY / 2 * numbers[0] ** 2 - np.log(chances).sum()

    found = np.concatenate(fit_cumulative_logit(inputs[:, None], np.eye(4)[labels]))
    assert found == pytest.approx(minimize(loss, [1, -1, 0.5, 2], method="Nelder-Mead").x, abs=3e-3)


@pytest.mark.parametrize("scale", [BINARY, GRADES, PAIRWISE], ids=str)
def test_it_beats_its_best_member_on_fresh_items(scale):
    model, fresh = fit(noisy_members(scale)), noisy_members(scale, 3000, seed=1)
    labels, weights = fresh.human.argmax(axis=1), "quadratic" if scale == GRADES else None
    votes, single = model_votes(model, fresh.inputs), fresh.inputs.votes[model.best_single]

    ours, theirs = (cohen_kappa_score(labels, v.codes, weights=weights) for v in (votes, single))

    assert ours > theirs + 0.05
    assert fresh.kappa(votes.codes) == pytest.approx(ours)
    agreement = (np.abs(votes.codes - labels) <= (scale == GRADES)).mean()
    assert votes.confidence.mean() == pytest.approx(agreement, abs=0.08)


def test_swapping_a_pair_swaps_the_verdict_even_if_dev_favoured_one_side():
    examples = noisy_members(PAIRWISE)
    model = fit(examples.take((examples.human[:, 0] == 0) | (examples.groups % 4 == 0)))
    swapped = with_votes(examples, lambda _, votes: Votes(2 - votes.codes, votes.confidence))

    one, other = model_votes(model, examples.inputs), model_votes(model, swapped.inputs)

    assert model.weights
    assert (one.codes == 2 - other.codes).all()
    assert (one.confidence == other.confidence).all()


def test_another_machines_arithmetic_gives_the_same_numbers():
    random = np.random.default_rng(0)

    def blurred(_, votes):
        return Votes(votes.codes, votes.confidence * (1 + random.normal(0, 1e-12, 100)))

    for seed in range(5):
        examples = noisy_members(BINARY, 100, seed)
        assert fit(with_votes(examples, blurred)) == fit(examples)


def test_a_members_failure_is_its_own_unless_that_member_fails_too_often_to_be_weighed():
    def failing(name, votes):
        fails = np.arange(300) < {"x": 100, "y": 5, "z": 0}[name]
        return Votes(np.where(fails, FAILED, votes.codes), votes.confidence * ~fails)

    examples = with_votes(noisy_members(BINARY), failing)
    model = fit(examples)
    votes = model_votes(model, examples.inputs)

    assert (model.unreliable, model.needed) == (["x"], ["y", "z"])
    assert np.flatnonzero(votes.codes == FAILED).tolist() == [0, 1, 2, 3, 4]
    assert not votes.confidence[:5].any()
    mute = with_votes(examples, lambda _, v: Votes(np.full(300, FAILED), np.zeros(300)))
    assert fit(mute).weights is None


def test_text_features_in_english_and_chinese():
    """Frozen weights rest on these values: to change one, raise `ALGORITHM`."""
    english, chinese = ["The fee is 1,200 euros at Acme."], ["《用户协议》规定退款需要５天。"]
    cases = [
        ("1. The fee is 1200 euros at Acme [1].", english),
        ("The fee is 1,200 euros. Ask Zenith about 30 more days.", english),
        ("退款需要5天。", chinese),
        ("退款需要7天。详见《隐私政策》。", chinese),
        ("", []),
    ]
    found = pd.DataFrame(text_features(pd.DataFrame(cases, columns=["answer", "contexts"])))

    assert found["new_numbers"].tolist() == [0, -1, 0, -1, 0]
    assert found["new_names"].tolist() == [0, -1, 0, -1, 0]
    assert found.iloc[1, :5].tolist() == pytest.approx([3 / 9, 4 / 10, 1 / 2, 0, -np.log(7)])
    assert found.iloc[2, :5].tolist() == [1, 1, 1, 1, 0]
    assert found.iloc[3, :5].tolist() == pytest.approx([4 / 9, 2 / 10, 0.4, 0, -np.log(6)])
