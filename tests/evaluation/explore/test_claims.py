import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import binom, norm

from reportgen.evaluation.explore.claims import Claims
from reportgen.metrics.runs import Runs
from reportgen.metrics.score_table import ScoreTable, Side
from reportgen.statistics.residuals import Residuals, terms


def table_of(outcomes, scores, weights=None):
    def side(own):
        sums = {} if weights is None else {"weight": weights[own], "weight2": weights[own] ** 2}
        return Side.sort(scores[own], Runs.of([own.sum()]), sums)

    return ScoreTable(side(outcomes == 0), side(outcomes == 1))


def summed(outcomes, logits, weights=None):
    ones = np.ones(outcomes.shape)
    sizes = (ones, None) if weights is None else (weights, weights**2)
    found = terms(outcomes, logits, expit(logits), *sizes, 1.0)
    return Residuals({name: np.atleast_1d(values.sum(axis=-1)) for name, values in found.items()})


@pytest.mark.parametrize(
    ("written", "is_probability"),
    [
        (expit, True),
        (lambda x: expit(x) ** 3, True),
        (lambda x: x, False),
        (lambda x: 700 + 40 * x, False),
        (lambda x: np.exp(2 * x), False),
        (lambda x: expit(-x), True),
    ],
)
def test_the_curve_finds_the_true_chance_on_any_scale(written, is_probability):
    random = np.random.default_rng(1)
    true = random.normal(-1.5, 1.3, 100_000)
    outcomes = random.random(len(true)) < expit(true)
    claims = Claims.of(table_of(outcomes, written(true)), is_probability)
    assert np.abs(logit(claims.chances(written(true))) - true).mean() < 0.05


def test_each_of_a_few_scores_claims_its_own_share():
    random = np.random.default_rng(2)
    leaf = random.integers(0, 5, 50_000)
    scores, shares = np.array([0, 0.1, 0.11, 0.5, 1]), np.array([0.02, 0.3, 0.1, 0.5, 0.9])
    claims = Claims.of(table_of(random.random(len(leaf)) < shares[leaf], scores[leaf]), True)
    assert claims.chances(scores) == pytest.approx(shares, abs=0.01)


def test_separated_classes_and_infinite_scores_leave_the_curve_finite():
    scores = np.concatenate([[-np.inf], np.linspace(-5, 5, 998), [np.inf]])
    chances = Claims.of(table_of(scores > 0, scores), False).chances(scores)
    assert chances[:400].max() < 0.02 and chances[600:].min() > 0.98


def test_two_scores_claim_nothing():
    scores = np.tile([0.0, 1.0], 100)
    assert Claims.of(table_of(np.arange(200) % 3 == 0, scores), True) is None


def test_the_effects_are_those_of_a_logistic_regression():
    random = np.random.default_rng(3)
    said = random.normal(-1.5, 1, 50_000)
    for true, test, column in ((said + 0.6, "level", 1), (said - 0.3 * (said + 1), "slope", said + 1)):
        outcomes = (random.random(len(said)) < expit(true)).astype(float)

        def loss(effect, outcomes=outcomes, column=column):
            logits = said + effect[0] * column
            return (np.logaddexp(0, logits) - outcomes * logits).mean()

        found = getattr(summed(outcomes, said), test)()
        assert found.effect[0] == pytest.approx(minimize(loss, [0.0]).x[0], abs=0.04)


def test_a_rare_count_gets_its_exact_tail():
    outcomes = (np.arange(2000) < 42).astype(float)
    z = summed(outcomes, np.full(2000, logit(0.0101))).level().z[0]
    assert binom.sf(42, 2000, 0.0101) < norm.sf(z) < binom.sf(41, 2000, 0.0101)


def test_a_group_with_under_20_expected_is_not_tested():
    assert np.isnan(summed(np.ones(100), np.full(100, logit(0.19))).level().z[0])


@pytest.mark.parametrize("kept", [(0.1, 1), (1, 0.2)])
def test_weights_that_follow_the_outcome_keep_the_tests_honest(kept):
    random = np.random.default_rng(4)
    true = random.normal(-1.5, 1, (400, 4000))
    outcomes = (random.random(true.shape) < expit(true)).astype(int)
    chance = np.array(kept)[outcomes]
    weights = (random.random(true.shape) < chance) / chance
    used = weights[:20] > 0
    scale = Claims.of(table_of(outcomes[:20][used], true[:20][used], weights[:20][used]), False).scale
    found = terms(outcomes, true, expit(true), weights, weights**2, scale)
    residuals = Residuals({name: values.sum(axis=1) for name, values in found.items()})
    for test in (residuals.level(), residuals.slope()):
        assert 0.75 < test.z.std() < 1.1


def test_a_score_table_gives_the_sums_of_its_rows():
    random = np.random.default_rng(5)
    scores, weights = random.random(3000), random.random(3000) + 0.5
    outcomes = (random.random(3000) < scores).astype(int)
    claims = Claims.of(table := table_of(outcomes, scores, weights), True)
    by_hand = summed(outcomes, claims.logit(claims.place(scores, np.log)), weights).sums
    for name in ("n", "observed", "expected", "tilt", "spread2", "sandwich1"):
        assert claims.residuals(table).sums[name] == pytest.approx(by_hand[name], abs=1e-6)


def test_residuals_of_long_and_empty_groups_are_the_sums_over_their_own_rows():
    random = np.random.default_rng(7)
    group = np.repeat([0, 2, 3], [200_000, 40, 250_000])
    scores, weights = random.random(len(group)), random.uniform(0.5, 2, len(group))
    outcomes = random.random(len(group)) < scores

    def side(own):
        sums = {"weight": weights[own], "weight2": weights[own] ** 2}
        return Side.sort(scores[own], Runs.of(np.bincount(group[own], minlength=4)), sums)

    claims = Claims.of(table_of(outcomes, scores, weights), True)
    found = claims.residuals(ScoreTable(side(~outcomes), side(outcomes))).sums
    chances = claims.chances(scores)
    assert found["expected"] == pytest.approx(np.bincount(group, weights * chances))
    assert found["observed"] == pytest.approx(np.bincount(group, weights * outcomes))
    assert found["tilt"] == pytest.approx(np.bincount(group, weights * (outcomes - chances) * logit(chances)))
