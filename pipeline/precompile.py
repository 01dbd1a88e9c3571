"""Compiles the numba kernels at install time, so that the first run does not wait for them."""

import numpy as np

from ..modules.labelers import LabelerSettings, label_texts
from ..modules.models.linear import solver
from ..modules.models.pooled.kernel_state import KernelState


def precompile() -> None:
    label_texts(LabelerSettings(), ["good"])
    shapes = [(3, 2), (2, 2), (2,), (2, 1), (1,)]
    weights = [np.ones(shape, np.float32) for shape in shapes]
    state = KernelState(weights, learning_rate=0.001, batch_size=1, softmax=False)
    one = np.ones(1, np.int32)
    state.train(one, np.arange(2), one, one)
    state.keras_weights()

    value, starts = np.ones(1, np.float32), np.arange(2, dtype=np.uint32)
    problem = solver.Problem(value, starts[:1], starts, value, np.ones(1), value)
    for solve in (solver.svm, solver.logistic):
        solve(problem, 0.1, 0)


if __name__ == "__main__":
    precompile()
