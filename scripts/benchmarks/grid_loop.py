"""A yardstick for the grid search: the plain compiled loop that visits every point of a 3-D grid.

Running sums are updated once an item. exp(a·θ) is a product of three factors and the likelihood
a product of probabilities, so the inner loops need no exp or log, and vectorise.
"""

import time
from math import exp

import numba
import numpy as np
from programs import Run

from catstudy import Bank

MLE, MAP, EAP, PRINTED_WLE = range(4)
NAMES = ("mle", "map", "eap", "wle_tseng_hsu")
RIDGE = 1e-6
compiled = numba.njit(fastmath={"reassoc", "contract", "arcp", "nsz"}, error_model="numpy")


@compiled
def _terms(odds: float, c: float) -> tuple[float, float, float, float]:
    """P, P′, w and j of a 3PL item."""
    wrong = 1 / (1 + odds)
    right = odds * wrong
    p = c + (1 - c) * right
    slope = (1 - c) * right * wrong
    w = slope * right / p
    return p, slope, w, w * (wrong - right)


@compiled
def _select(
    a: np.ndarray, d: np.ndarray, c: np.ndarray, used: np.ndarray, theta: np.ndarray, base: float
) -> int:
    """The D-optimal item."""
    w, known = np.empty(len(d)), base * np.eye(3)
    for i in range(len(d)):
        eta = a[i, 0] * theta[0] + a[i, 1] * theta[1] + a[i, 2] * theta[2]
        w[i] = _terms(exp(eta + d[i]), c[i])[2]
        if used[i]:
            known += w[i] * np.outer(a[i], a[i])
    return np.argmax(np.where(used, -1.0, w * (a @ np.linalg.inv(known) * a).sum(axis=1)))


@compiled
def _multiply(density: np.ndarray, plane: np.ndarray, line: np.ndarray, c: float, u: int) -> None:
    if_easy, if_hard = (1.0, c) if u else (0.0, 1 - c)
    for i in range(len(line)):
        row, factor = density[i], line[i]
        for j in range(len(plane)):
            odds = factor * plane[j]
            row[j] *= (if_hard + if_easy * odds) / (1 + odds)


@compiled
def _add_warm(
    sums: np.ndarray,
    fit: np.ndarray,
    plane: np.ndarray,
    line: np.ndarray,
    a: np.ndarray,
    c: float,
    u: int,
) -> None:
    """Update S, I and J of each dimension, and leave −Σ |S + J ÷ I| in `fit`."""
    score, w, skew = np.empty(len(plane)), np.empty(len(plane)), np.empty(len(plane))
    for i in range(len(line)):
        row, factor = fit[i], line[i]
        for j in range(len(plane)):
            odds = factor * plane[j]
            p, slope, w[j], skew[j] = _terms(odds, c)
            score[j] = slope / p if u else -odds / (1 + odds)
            row[j] = 0
        for m in range(3):
            scores, informations, skews, slope = sums[i, m, 0], sums[i, m, 1], sums[i, m, 2], a[m]
            for j in range(len(plane)):
                scores[j] += slope * score[j]
                informations[j] += slope**2 * w[j]
                skews[j] += slope**3 * skew[j]
                row[j] -= abs(scores[j] + skews[j] / informations[j])


@compiled
def _highest(fit: np.ndarray, axis: np.ndarray) -> np.ndarray:
    values, n, best, top = fit.ravel(), len(axis), 0, -np.inf
    for point in range(len(values)):
        if values[point] > top:
            best, top = point, values[point]
    return np.array([axis[best // n**2], axis[best // n % n], axis[best % n]])


@compiled
def _mean(density: np.ndarray, axis: np.ndarray) -> np.ndarray:
    second, third = np.repeat(axis, len(axis)), np.outer(np.ones(len(axis)), axis).ravel()
    total = x = y = z = 0.0
    for i in range(len(axis)):
        row, mass = density[i], 0.0
        for j in range(len(row)):
            mass += row[j]
            y += row[j] * second[j]
            z += row[j] * third[j]
        total, x = total + mass, x + mass * axis[i]
    return np.array([x, y, z]) / total


@compiled
def _give_test(
    a: np.ndarray,
    d: np.ndarray,
    c: np.ndarray,
    answers: np.ndarray,
    axis: np.ndarray,
    method: int,
    length: int,
) -> tuple[np.ndarray, np.ndarray]:
    bayesian, n = method in (MAP, EAP), len(axis)
    prior = np.exp(-(axis**2) / 2) if bayesian else np.ones(n)
    fit = np.outer(prior, np.outer(prior, prior).ravel())
    sums = np.zeros((n if method == PRINTED_WLE else 0, 3, 3, n * n))
    theta, used, items = np.zeros(3), np.zeros(len(d), np.bool_), np.empty(length, np.int64)
    for step in range(length):
        i = items[step] = _select(a, d, c, used, theta, 1.0 if bayesian else RIDGE)
        used[i] = True
        line = np.exp(a[i, 0] * axis + d[i])
        plane = np.outer(np.exp(a[i, 1] * axis), np.exp(a[i, 2] * axis)).ravel()
        if method == PRINTED_WLE:
            _add_warm(sums, fit, plane, line, a[i], c[i], answers[i])
        else:
            _multiply(fit, plane, line, c[i], answers[i])
        theta = _mean(fit, axis) if method == EAP else _highest(fit, axis)
    return items, theta


def run_grid_loop(
    bank: Bank, estimator: dict, length: int, responses: np.ndarray, seconds: float
) -> Run:
    """Replay `responses` for about this long, after a first test that compiles the loop."""
    axis = np.linspace(*estimator["bounds"], estimator["grid_points"])
    items = [np.ascontiguousarray(x) for x in (bank.slopes, bank.intercepts[:, 0], bank.lower)]
    design = axis, NAMES.index(estimator["method"]), length
    _give_test(*items, responses[0], *design)
    began, tests = time.process_time(), []
    for answers in responses:
        given, theta = _give_test(*items, answers, *design)
        tests.append({"items": given, "answers": answers[given], "theta": theta})
        if time.process_time() - began > seconds:
            break
    return Run(time.process_time() - began, tests)
