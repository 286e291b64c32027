from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear, minimize
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC, LinearSVR

from algset.safe import margin_condition, quadratic_condition, risk, safe_improvement, safe_least_squares


def samples(count, columns=2, extra=4):
    """Half are on a grid, where ties and kinks are the rule."""
    rng = np.random.default_rng(0)
    for index in range(count):
        labelled, unlabelled = rng.normal(size=(6, columns)), rng.uniform(0.5, 5) * rng.normal(size=(extra, columns))
        labels = np.where(labelled[:, 0] + rng.normal(size=6) > 0, 1, -1)
        yield (labelled.round(), labels, unlabelled.round()) if index % 2 else (labelled, labels, unlabelled)


def least_gain(result, sample, **options):
    return min(
        risk(result.supervised, *sample, q, **options) - risk(result.weights, *sample, q, **options)
        for q in product([0, 1], repeat=len(sample[2]))
    )


def best_gain_under_the_witness(result, sample, **options):
    def objective(weights):
        return risk(weights, *sample, result.responsibilities, **options)

    assert np.all((result.responsibilities >= 0) & (result.responsibilities <= 1))
    return objective(result.supervised) - minimize(objective, result.supervised, method="Nelder-Mead").fun


@pytest.mark.parametrize("loss", ["logistic", "exponential", "hinge"])
def test_a_decreasing_loss_allows_no_safe_improvement(loss):
    for sample in samples(10):
        result = safe_improvement(*sample, loss=loss, alpha=0.3)
        assert not result.exists
        assert best_gain_under_the_witness(result, sample, loss=loss, alpha=0.3) < 1e-9


@pytest.mark.parametrize("loss", ["quadratic", "absolute"])
def test_each_answer_has_a_witness_that_holds_for_every_labelling(loss):
    answers = []
    for sample in samples(40):
        result = safe_improvement(*sample, loss=loss, alpha=0.3)
        answers.append(result.exists)
        if result.exists:
            assert least_gain(result, sample, loss=loss, alpha=0.3) == pytest.approx(result.gain)
        else:
            assert best_gain_under_the_witness(result, sample, loss=loss, alpha=0.3) < 1e-9
    assert 5 < sum(answers) < 35


@pytest.mark.parametrize(
    ("loss", "peer"),
    [
        ("logistic", LogisticRegression(C=1, tol=1e-12)),
        ("quadratic", Ridge(alpha=0.5)),
        ("hinge", LinearSVC(C=1, loss="hinge", tol=1e-10, max_iter=10**6, random_state=0)),
        ("absolute", LinearSVR(C=1, tol=1e-10, max_iter=10**6, random_state=0)),
    ],
)
def test_the_supervised_weights_are_those_of_scikit_learn(loss, peer):
    rng = np.random.default_rng(0)
    for _ in range(5):
        rows = rng.normal(size=(80, 5)) * [1, 3, 0.3, 1, 1]
        labels = np.sign(rows[:, 0] + rng.normal(size=80))
        expected = peer.set_params(fit_intercept=False).fit(rows, labels).coef_.ravel()
        assert safe_improvement(rows, labels, rows, loss=loss, alpha=0.5).supervised == pytest.approx(
            expected, abs=1e-5
        )


@pytest.mark.parametrize("loss", ["quadratic", "absolute"])
def test_theorem_3_implies_an_improvement(loss):
    applicable = [sample for sample in samples(100, extra=2) if margin_condition(*sample, loss=loss, alpha=4)]
    assert len(applicable) >= 3
    assert all(safe_improvement(*sample, loss=loss, alpha=4).exists for sample in applicable)


def test_theorem_3_needs_a_rising_loss_and_unlabelled_rows():
    assert not margin_condition([[1]], [1], [[40]], loss="logistic")
    assert not margin_condition([[1]], [1], np.empty((0, 1)))


@pytest.mark.parametrize("extra", [2, 5])
def test_the_quadratic_conditions_agree_with_the_linear_program(extra):
    verdicts = set()
    for sample in samples(60, columns=3, extra=extra):
        result = safe_improvement(*sample)
        verdict = quadratic_condition(sample[2], result.supervised)
        verdicts.add(verdict)
        assert verdict in (result.exists, None)
        if np.linalg.norm(sample[2] @ result.supervised) > np.sqrt(extra):
            assert verdict
    assert {True, False} <= verdicts


def test_as_many_columns_as_rows_is_not_enough():
    """The supplement asks d ≥ U, where the unlabelled rows must be independent."""
    result = safe_improvement([[1, 0]], [1], [[1, 0], [2, 0]], alpha=1 / 0.55 - 1)
    assert result.supervised == pytest.approx([0.55, 0])
    assert not result.exists
    assert quadratic_condition([[1, 0], [2, 0]], result.supervised) is None


def test_a_kink_can_hold_the_absolute_loss_against_a_row_outside_the_margin():
    sample = [[1]] * 3, [1] * 3, [[2]]
    result = safe_improvement(*sample, loss="absolute", alpha=1e-3)
    assert result.supervised == pytest.approx([1])
    assert not result.exists
    assert not margin_condition(*sample, loss="absolute", alpha=1e-3)
    assert safe_improvement([[1]], [1], [[2]], loss="absolute", alpha=1e-3).exists


def test_safe_least_squares_gains_most_and_under_every_labelling():
    for sample in samples(40):
        best, some = safe_least_squares(*sample, alpha=0.3), safe_improvement(*sample, alpha=0.3)
        assert best.exists == some.exists
        assert least_gain(best, sample, alpha=0.3) == pytest.approx(best.gain, abs=1e-9)
        assert best.gain >= some.gain - 1e-6


def test_safe_least_squares_solves_the_bounded_least_squares_problem():
    for labelled, labels, unlabelled in samples(10, columns=4, extra=60):
        result = safe_least_squares(labelled, labels, unlabelled, alpha=2, intercept=True)
        rows, extra = np.c_[labelled, np.ones(6)], np.c_[unlabelled, np.ones(60)]
        moments = rows.T @ rows + extra.T @ extra + np.diag([2, 2, 2, 2, 0])
        matrix, scores = np.linalg.solve(np.linalg.cholesky(moments), extra.T), extra @ result.supervised
        targets = lsq_linear(matrix, matrix @ scores, (-1, 1), method="bvls", tol=1e-14).x
        step = np.linalg.solve(moments, extra.T @ (targets - scores))
        assert result.weights - result.supervised == pytest.approx(step, abs=1e-5)


@pytest.mark.parametrize(
    ("sample", "options", "cause"),
    [
        (([[1], [2]], [0, 1], [[1]]), {}, "-1 or \\+1, not 0"),
        (([[1], [2]], [1], [[1]]), {}, "2 labelled points"),
        (([[1]], [1], [[1, 2]]), {}, "columns"),
        (([[1]], [1], [[np.nan]]), {}, "NaN"),
        ((np.empty((0, 1)), [], [[1]]), {}, "no labelled rows"),
        (([[1]], [1], np.ma.array([[1]], mask=True)), {}, "masked"),
        (([[1]], [1], [[1]]), {"alpha": -1}, "at least 0"),
        (([[1]], [1], [[1]]), {"alpha": 0, "loss": "hinge"}, "positive alpha"),
        (([[1, 1]], [1], [[1, 2]]), {"alpha": 0}, "positive alpha"),
    ],
)
def test_bad_input_is_named(sample, options, cause):
    with pytest.raises(ValueError, match=cause):
        safe_improvement(*sample, **options)


@pytest.mark.parametrize("loss", ["hinge", "absolute"])
def test_a_tiny_penalty_finds_the_vertex_of_the_linear_program(loss):
    rng = np.random.default_rng(0)
    for _ in range(10):
        rows = rng.normal(size=(150, 8)) * 10 ** rng.uniform(-1, 1, 8)
        labels = rng.choice([-1, 1], 150)
        weights = safe_improvement(rows, labels, rows[:0], loss=loss, alpha=1e-7).supervised
        bounds = (0, 1) if loss == "hinge" else (-1, 1)
        least = -linprog(-np.ones(150), A_eq=rows.T * labels, b_eq=np.zeros(8), bounds=bounds).fun
        assert risk(weights, rows, labels, rows[:0], [], loss=loss, alpha=0) == pytest.approx(least, abs=1e-7)


@pytest.mark.parametrize("loss", ["quadratic", "absolute", "hinge", "logistic"])
@pytest.mark.parametrize("size", [1e-12, 1e-7, 1e7, 1e12])
def test_each_witness_holds_when_columns_differ_in_size(loss, size):
    units = np.array([1, max(size, 1)])
    for labelled, labels, unlabelled in samples(6, extra=3):
        sample = labelled * [1, size], labels, unlabelled * [1, size]
        result = safe_improvement(*sample, loss=loss)
        if loss == "quadratic":
            assert result.exists == safe_least_squares(*sample).exists
        if result.exists:
            assert least_gain(result, sample, loss=loss) == pytest.approx(result.gain)
        else:
            steps = np.r_[np.zeros((1, 2)), 1e-3 * np.random.default_rng(0).normal(size=(30, 2))] / units
            risks = [risk(result.supervised + step, *sample, result.responsibilities, loss=loss) for step in steps]
            assert np.argmin(risks) == 0


def test_a_witness_that_does_not_hold_is_not_returned(monkeypatch):
    monkeypatch.setattr("algset.safe.improvement._ray", lambda problem, start, direction: [start])
    with pytest.raises(RuntimeError, match="Neither answer"):
        safe_improvement([[1], [-1]], [1, -1], [[4]])
