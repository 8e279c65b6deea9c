"""Newton steps that stay within the bounds."""

import numpy as np

from catstudy.engine.core.compiler import inline, kernel
from catstudy.engine.core.maths import TINY
from catstudy.engine.core.structs import Floats, Ints, Matrix, Struct
from catstudy.engine.estimation.prior import Prior, clip


class Newton(Struct):
    """Room to solve matrix × step = gradient."""

    gradient: Floats
    matrix: Matrix
    step: Floats
    held: Ints
    rows: Matrix
    trial: Floats


def new_newton(dimensions: int) -> Newton:
    return Newton(
        **{name: np.zeros(dimensions) for name in ("gradient", "step", "held", "trial")},
        **{name: np.eye(dimensions) for name in ("matrix", "rows")},
    )


@inline
def _outward(prior: Prior, theta: float, direction: float) -> bool:
    return (theta <= prior.lower and direction < 0) or (theta >= prior.upper and direction > 0)


@inline
def _solve(newton: Newton, size: int) -> bool:
    """Gaussian elimination, with a step of 0 where held. False if a pivot is not positive."""
    held, rows, step = newton.held, newton.rows, newton.step
    for m in range(size):
        step[m] = 0.0 if held[m] else newton.gradient[m]
        for k in range(size):
            rows[m, k] = 0.0 if held[m] else newton.matrix[m, k]
        # The slight ridge lets fewer items than dimensions give a step.
        rows[m, m] = 1.0 if held[m] else newton.matrix[m, m] * (1 + 1e-9)
    for m in range(size):
        if not rows[m, m] > TINY:
            return False
        rows[m, m] = 1 / rows[m, m]
        for below in range(m + 1, size):
            factor = rows[below, m] * rows[m, m]
            step[below] -= factor * step[m]
            for k in range(m + 1, size):
                rows[below, k] -= factor * rows[m, k]
    for m in range(size - 1, -1, -1):
        rest = step[m]
        for k in range(m + 1, size):
            rest -= rows[m, k] * step[k]
        step[m] = rest * rows[m, m]
    return True


@kernel
def find_step(newton: Newton, prior: Prior, theta: np.ndarray) -> float:
    """Solve for the dimensions that no bound holds back.

    Returns the step's largest entry, or −1 if the matrix is not definite in those dimensions.
    """
    size, held = len(theta), newton.held
    for m in range(size):
        held[m] = newton.matrix[m, m] == 0 or _outward(prior, theta[m], newton.gradient[m])
    while _solve(newton, size):
        longest, blocked = 0.0, -1
        for m in range(size):
            longest = max(longest, abs(newton.step[m]))
            if _outward(prior, theta[m], newton.step[m]):
                blocked = m
        if blocked < 0:
            return longest
        held[blocked] = True
    return -1.0


@kernel
def try_step(newton: Newton, prior: Prior, theta: np.ndarray, share: float) -> float:
    """Put θ + share × step in `trial`, stopping at the first bound. Returns the share taken."""
    for m in range(len(theta)):
        target = theta[m] + share * newton.step[m]
        if target != clip(prior, target):
            share = (clip(prior, target) - theta[m]) / newton.step[m]
    for m in range(len(theta)):
        value = theta[m] + share * newton.step[m]
        if value < prior.lower + 1e-10 or value > prior.upper - 1e-10:
            value = prior.lower if value < prior.lower + 1e-10 else prior.upper
        newton.trial[m] = value
    return share
