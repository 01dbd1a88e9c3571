"""Our solvers against scikit-learn's."""

import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from textmill.modules.models.linear import solver

ROWS, WIDTH = 800, 300


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
@pytest.mark.parametrize("c", [0.15, 30])
@pytest.mark.parametrize("loss", ["svm", "logistic"])
def test_scores_equal_liblinears_on_scaled_columns_and_weighted_rows(loss, c, share):
    random = np.random.default_rng(0)
    features = sparse_random(ROWS, WIDTH, 0.02, "csr", np.float32, random_state=0)
    hidden = features @ random.normal(size=WIDTH) + random.normal(size=ROWS)
    members = hidden > np.quantile(hidden, 1 - share)
    scale, row_weights = random.uniform(0.2, 1, WIDTH), random.uniform(0.5, 2, ROWS)

    options = {"C": c, "dual": False, "tol": 1e-8, "max_iter": 10_000}
    theirs = (
        LinearSVC(**options) if loss == "svm" else LogisticRegression(solver="liblinear", **options)
    )
    scaled = features.multiply(scale).tocsr()
    expected = theirs.fit(scaled, members, row_weights).decision_function(scaled)

    matrix = features.data, features.indices.astype(np.uint32), features.indptr.astype(np.uint32)
    signs, stretch = (np.float32(x) for x in (2.0 * members - 1, scale**2))
    problem = solver.Problem(*matrix, signs, c * row_weights, stretch)
    weights = getattr(solver, loss)(problem, 0.005, 0)
    np.testing.assert_allclose(features @ weights[:-1] + weights[-1], expected, atol=0.03)
