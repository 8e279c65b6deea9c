"""Chooses the next item: the opening, then content, the criterion and exposure control."""

import numpy as np

from catstudy.engine.core import chance
from catstudy.engine.core.chance import subkey, uniform
from catstudy.engine.core.compiler import inline, kernel
from catstudy.engine.estimation.posterior import update_posterior
from catstudy.engine.items import evaluate_information
from catstudy.engine.rules.content import prioritise
from catstudy.engine.rules.criteria import FUNCTION, at_random, rate_items
from catstudy.engine.rules.exposure import add_progressive_noise, is_admitted
from catstudy.engine.rules.pool import GONE, OPEN, WITHHELD, search
from catstudy.engine.rules.shortlist import search_shortlist
from catstudy.engine.rules.stopping import share_of_precision
from catstudy.engine.state import Hook, Test, call_hook

NO_ITEM = -1


@kernel
def ask_user(test: Test, hook: Hook) -> int:
    if hook.needs_posterior:
        update_posterior(test.scorer.posterior, test.scorer.bank, test.scorer.given)
    evaluate_information(test.scorer.bank, test.guide.theta)
    return call_hook(hook.function, test, hook)


@inline
def _step_key(test: Test, purpose: int) -> int:
    return subkey(subkey(test.key, purpose), test.scorer.given.n)


@kernel
def _progress(test: Test) -> float:
    """How near the test is to its end, by length or by precision: 0 to 1."""
    answered, stopping = test.scorer.given.n, test.stopping
    progress = answered / test.length
    if test.estimate.trusted:
        progress = max(progress, share_of_precision(stopping.se_variances, test.estimate))
        progress = max(progress, share_of_precision(stopping.reliability_variances, test.estimate))
    return min(progress, 1.0)


@kernel
def _rate(test: Test) -> None:
    criteria, prior = test.criteria, test.scorer.prior
    if criteria.rule == FUNCTION:
        ask_user(test, test.criterion_hook)
    else:
        precision = prior.inverse_covariance if test.guide_has_prior else criteria.ridge
        key = _step_key(test, chance.CRITERION)
        rate_items(criteria, test.scorer, test.guide.theta, precision, key)
    for i in range(test.scorer.given.n):  # they tend to rate high, which would slow the search
        criteria.values[test.scorer.given.rows[i]] = -np.inf
    if test.exposure.max_rate:
        key = _step_key(test, chance.PROGRESSIVE)
        add_progressive_noise(test.pool, criteria.values, criteria.item_keys, key, _progress(test))


@kernel
def _draw_opening(test: Test) -> int:
    """A random item of the opening pool: the best in the order that content would have them."""
    pool, keys, key = test.pool, test.criteria.item_keys, _step_key(test, chance.OPENING)
    chosen, highest = NO_ITEM, -1.0
    for item in range(len(pool.state)):
        if test.random_pool[item] and pool.state[item] != GONE:
            draw = uniform(key, keys[item]) + (pool.state[item] == OPEN)
            draw += 2 * (pool.priority[pool.kinds[item]] > 0)
            if draw > highest:
                chosen, highest = item, draw
    return chosen


@kernel
def _opening_item(test: Test) -> int:
    for item in test.first_items:
        if test.pool.state[item] != GONE:
            return item
    return _draw_opening(test) if test.scorer.given.n < test.random_items else NO_ITEM


@kernel
def _best_item(test: Test) -> int:
    """One of the best open candidates that exposure control admits."""
    pool, criteria, exposure = test.pool, test.criteria, test.exposure
    if len(test.shortlist.items) == 0:
        _rate(test)
    while True:
        if len(test.shortlist.items):
            search_shortlist(
                test.shortlist, test.scorer.bank, pool, test.guide.theta, criteria.values
            )
        else:
            search(pool, criteria.values, OPEN)
        if pool.found == 0:
            return NO_ITEM
        item = pool.best[0]
        if pool.found > 1:
            item = pool.best[int(uniform(_step_key(test, chance.RANDOMESQUE), 0) * pool.found)]
        exposure.selected[item] += test.weight
        if is_admitted(
            exposure, item, subkey(test.key, chance.ADMISSION), criteria.item_keys[item]
        ):
            return item
        pool.state[item] = WITHHELD


@kernel
def select_item(test: Test) -> int:
    """The next item, with its criterion left in `criteria.values`: NaN if none chose it."""
    pool, criteria = test.pool, test.criteria
    if test.content.active:
        prioritise(test.content, pool, test.scorer.given.n, test.length, _progress(test))
    item = _opening_item(test)
    if item == NO_ITEM:
        item = _best_item(test)
        if item != NO_ITEM:
            return item
        # Length and content come before exposure control.
        at_random(criteria, _step_key(test, chance.LAST_RESORT))
        search(pool, criteria.values, WITHHELD)
        if pool.found == 0:
            return NO_ITEM
        item = pool.best[0]
    criteria.values[item] = np.nan
    return item
