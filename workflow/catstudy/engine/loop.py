"""The test: start, select, answer, estimate, stop."""

import numpy as np

from catstudy.engine.core import chance
from catstudy.engine.core.chance import subkey, uniform
from catstudy.engine.core.compiler import entry, inline, kernel
from catstudy.engine.core.lanes import WIDTH, count_from, first, lane, spread
from catstudy.engine.core.maths import copy, copy_matrix, fill
from catstudy.engine.estimation.scorer import (
    MAP,
    Estimate,
    estimate_ability,
    forget_answers,
)
from catstudy.engine.items import append, terms_at
from catstudy.engine.records import record_end, record_estimate, record_step
from catstudy.engine.rules.classification import is_classified, weigh_answer
from catstudy.engine.rules.content import count_content, forget_content, still_owed
from catstudy.engine.rules.exposure import withhold_overused
from catstudy.engine.rules.pool import remove
from catstudy.engine.rules.stopping import (
    BANK_EXHAUSTED,
    CLASSIFIED,
    GO_ON,
    MAX_ITEMS,
    USER_RULE,
    precision_reason,
)
from catstudy.engine.selection import NO_ITEM, ask_user, select_item
from catstudy.engine.state import NO_METHOD, Batch, Test


@kernel
def _start(test: Test, batch: Batch, row: int) -> None:
    person, pool, prior = batch.persons[row], test.pool, test.scorer.prior
    test.key = subkey(subkey(batch.key, person), batch.replications[row])
    test.weight = batch.weights[min(person, len(batch.weights) - 1)]
    test.exposure.weight += test.weight
    test.draws, test.settled, test.running_information = 0, -1, 0.0
    forget_answers(test.scorer)
    forget_content(test.content)
    fill(test.classifier.log_ratios, 0.0)
    copy(pool.permitted, pool.state)
    copy(pool.kind_sizes, pool.left)
    for item in range(batch.answers.shape[1]):
        if batch.answers[person, item] < 0:
            remove(pool, item)
    if test.exposure.max_rate:
        withhold_overused(test.exposure, pool)
    copy(batch.starts[min(person, len(batch.starts) - 1)], test.guide.theta)
    copy_matrix(prior.covariance, test.guide.covariance)
    test.guide_has_prior = test.method >= MAP or test.fallback_method != NO_METHOD
    test.estimate.trusted = test.guide.at_bound = False


@kernel
def _answer(test: Test, batch: Batch, person: int, item: int) -> int:
    """The recorded answer, or one drawn from the true ability."""
    if len(batch.answers):
        return batch.answers[person, item]
    luck = uniform(subkey(test.key, chance.ANSWER), test.criteria.item_keys[item])
    last, theta = test.true_bank.steps[item], batch.true_theta[person]
    for start in range(0, last, WIDTH):
        chances = terms_at(test.true_bank, item, theta, count_from(start)).probability
        for answer in range(start, min(start + WIDTH, last)):
            luck -= lane(chances, answer - start)
            if luck < 0:
                return answer
    return last


@kernel
def _give(test: Test, item: int, answer: int) -> None:
    bank, slope_sum = test.scorer.bank, 0.0
    for m in range(len(bank.slopes)):
        slope_sum += bank.slopes[m, item]
    weight = first(terms_at(bank, item, test.guide.theta, spread(0.0)).information)
    test.running_information += weight * slope_sum**2
    append(test.scorer.given, bank, item, answer)
    remove(test.pool, item)
    count_content(test.content, test.pool, item)
    weigh_answer(test.classifier, bank, item, answer)
    test.exposure.counts[item] += 1
    test.exposure.given[item] += test.weight


@inline
def _copy_estimate(source: Estimate, target: Estimate) -> None:
    copy(source.theta, target.theta)
    copy_matrix(source.covariance, target.covariance)
    target.at_bound, target.singular = source.at_bound, source.singular
    target.trusted = source.trusted


@kernel
def _estimate(test: Test, method: int, estimate: Estimate) -> None:
    """A provisional estimate, searched for from the last guide unless that is lost at a bound."""
    scorer = test.scorer
    copy(scorer.prior.mean if test.guide.at_bound else test.guide.theta, estimate.theta)
    may_be_singular = len(estimate.theta) > 1 and (method < MAP or scorer.prior.is_flat)
    estimate_ability(scorer, method, estimate, False, test.with_covariance or may_be_singular)


@inline
def _provisional_method(test: Test) -> int:
    return test.first_method if test.scorer.given.n <= test.first_count else test.method


@kernel
def _update_estimates(test: Test) -> None:
    if test.estimate.trusted and not test.estimate.at_bound:
        copy(test.estimate.theta, test.stopping.previous)
    else:
        fill(test.stopping.previous, np.inf)
    method = _provisional_method(test)
    _estimate(test, method, test.estimate)
    if test.estimate.trusted or test.fallback_method == NO_METHOD:
        _copy_estimate(test.estimate, test.guide)
    else:
        method = test.fallback_method
        _estimate(test, method, test.guide)
    test.guide_has_prior = method >= MAP


@kernel
def _rule_met(test: Test) -> int:
    if test.estimate.trusted:
        reason = precision_reason(
            test.stopping, test.scorer, test.pool, test.criteria, test.estimate
        )
        if reason != GO_ON:
            return reason
    if len(test.classifier.cuts) and is_classified(test.classifier, test.estimate):
        return CLASSIFIED
    return GO_ON


@kernel
def _stop_reason(test: Test) -> int:
    stopping, answered = test.stopping, test.scorer.given.n
    if (
        stopping.active
        and answered >= stopping.min_items
        and not still_owed(test.content, test.pool)
    ):
        reason = _rule_met(test)
        is_rough = len(test.estimate.theta) > 1 or _provisional_method(test) != test.method
        if reason != GO_ON and is_rough:
            # The rule must hold for the method's own estimate, of final quality, too.
            estimate_ability(test.scorer, test.method, test.estimate, True, True)
            test.settled = answered
            reason = _rule_met(test)
        if reason != GO_ON:
            return reason
        if test.stop_hook.function and ask_user(test, test.stop_hook):
            return USER_RULE
    return MAX_ITEMS if answered >= stopping.max_items else GO_ON


@kernel
def _estimate_finally(test: Test) -> None:
    if test.settled == test.scorer.given.n and test.final_method == test.method:
        _copy_estimate(test.estimate, test.final)
    else:
        estimate_ability(test.scorer, test.final_method, test.final, True, True)


@kernel
def _adapt(test: Test, batch: Batch, row: int) -> int:
    """Give one adaptive test, and return why it ended."""
    given, checkpoint = test.scorer.given, 0
    while True:
        item = select_item(test)
        if item == NO_ITEM:
            return BANK_EXHAUSTED
        _give(test, item, _answer(test, batch, batch.persons[row], item))
        reason = MAX_ITEMS
        if given.n < test.stopping.max_items or test.stopping.active:
            _update_estimates(test)
            reason = _stop_reason(test)
        record_step(test, batch, row)
        if reason != GO_ON:
            return reason
        if checkpoint < len(batch.checkpoints) and given.n == batch.checkpoints[checkpoint]:
            _estimate_finally(test)
            record_estimate(test, batch, row, checkpoint)
            checkpoint += 1


@entry
def run_tests(test: Test, batch: Batch, start: int, end: int) -> None:
    for row in range(start, end):
        _start(test, batch, row)
        reason = BANK_EXHAUSTED
        if batch.adaptive:
            reason = _adapt(test, batch, row)
        else:
            for item in range(test.scorer.bank.n):
                answer = batch.answers[batch.persons[row], item]
                if answer >= 0:
                    append(test.scorer.given, test.scorer.bank, item, answer)
        _estimate_finally(test)
        record_end(test, batch, row, reason)
