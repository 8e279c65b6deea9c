"""Writes a test's results into its batch."""

import math

import numpy as np

from catstudy.engine.core.compiler import inline, kernel
from catstudy.engine.estimation.scorer import Estimate, find_information
from catstudy.engine.rules.classification import class_of, decide, is_classified
from catstudy.engine.rules.content import violations
from catstudy.engine.rules.stopping import CLASSIFIED
from catstudy.engine.state import Batch, Test


@inline
def _write(estimate: Estimate, theta: np.ndarray, se: np.ndarray) -> None:
    for m in range(len(theta)):
        theta[m], se[m] = estimate.theta[m], math.sqrt(estimate.covariance[m, m])


@inline
def record_step(test: Test, batch: Batch, row: int) -> None:
    given = test.scorer.given
    step, item = given.n - 1, given.rows[given.n - 1]
    if len(batch.kept_items):
        batch.kept_items[row, step], batch.kept_answers[row, step] = item, given.answers[step]
    if len(batch.trace_criterion):
        batch.trace_criterion[row, step] = test.criteria.values[item]
        _write(test.guide, batch.trace_theta[row, step], batch.trace_se[row, step])


@kernel
def record_estimate(test: Test, batch: Batch, row: int, column: int) -> None:
    _write(test.final, batch.theta[row, column], batch.se[row, column])
    find_information(test.scorer, test.final.theta)
    information, trace = test.scorer.information, 0.0
    for m in range(len(information)):
        trace += information[m, m]
    batch.information[row, column] = trace
    batch.running_information[row, column] = test.running_information


@kernel
def _extreme(test: Test) -> int:
    """−1 if every answer speaks for the lowest ability, 1 if for the highest, and else 0."""
    given, floor, ceiling = test.scorer.given, 0, 0
    for i in range(given.n):
        slope_sum = 0.0
        for m in range(len(given.slopes)):
            slope_sum += given.slopes[m, i]
        answer = given.steps[i] - given.answers[i] if slope_sum < 0 else given.answers[i]
        floor += answer == 0
        ceiling += answer == given.steps[i]
    return (ceiling == given.n) - (floor == given.n)


@kernel
def record_end(test: Test, batch: Batch, row: int, reason: int) -> None:
    answered, final, classifier = test.scorer.given.n, test.final, test.classifier
    for column in range(len(batch.checkpoints) + 1):
        if column == len(batch.checkpoints) or batch.checkpoints[column] >= answered:
            record_estimate(test, batch, row, column)
    if len(batch.trace_criterion) and answered:
        _write(final, batch.trace_theta[row, answered - 1], batch.trace_se[row, answered - 1])
    batch.n_items[row], batch.reason[row], batch.extreme[row] = answered, reason, _extreme(test)
    batch.at_bound[row], batch.singular[row] = final.at_bound, final.singular
    batch.violations[row] = violations(test.content, answered)
    if len(classifier.cuts):
        if reason != CLASSIFIED:
            is_classified(classifier, final)
        batch.decision[row] = decide(classifier, final)
        batch.true_decision[row] = class_of(classifier, batch.true_theta[batch.persons[row]], 0.0)
