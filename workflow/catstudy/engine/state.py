"""Everything that one thread needs to give one test after another."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from catstudy.engine.core.structs import (
    ByteMatrix,
    Bytes,
    Cube,
    Floats,
    IntMatrix,
    Ints,
    Matrix,
    Struct,
)
from catstudy.engine.estimation.scorer import Estimate, Scorer
from catstudy.engine.items import Items
from catstudy.engine.rules.classification import Classifier
from catstudy.engine.rules.content import Content
from catstudy.engine.rules.criteria import Criteria
from catstudy.engine.rules.exposure import Exposure
from catstudy.engine.rules.pool import Pool
from catstudy.engine.rules.shortlist import Shortlist
from catstudy.engine.rules.stopping import Stopping

NO_METHOD = -1


class Hook(Struct):
    """A user's compiled function, and the data that it is called with."""

    function: int  # its address; 0 for none
    needs_posterior: bool
    bank: Bytes
    params: Bytes
    se: Floats
    answers: Ints
    weights: Floats
    failed: Ints  # set to 1 if it raises an exception


class Test(Struct):
    key: int  # of this test's random numbers
    draws: int  # that users' functions have made
    weight: int
    length: int  # the most items that a test can have
    true_bank: Items
    scorer: Scorer
    pool: Pool

    first_items: Ints
    random_items: int
    random_pool: Floats  # 1 for the items that may open the test

    method: int
    first_method: int
    first_count: int
    final_method: int
    fallback_method: int
    with_covariance: bool  # whether any rule reads provisional SEs
    estimate: Estimate  # the provisional one; the stopping rules judge it
    guide: Estimate  # at which the next item is chosen
    guide_has_prior: bool
    final: Estimate
    settled: int  # answers for which `estimate` is of final quality
    running_information: float

    criteria: Criteria
    shortlist: Shortlist
    criterion_hook: Hook
    content: Content
    exposure: Exposure
    stopping: Stopping
    classifier: Classifier
    stop_hook: Hook


class Batch(Struct):
    """People to test, and room for the results: a row a test."""

    adaptive: bool  # or else just score all the recorded answers
    key: int
    persons: Ints
    replications: Ints
    # These four have a row a person, or are empty.
    true_theta: Matrix
    answers: ByteMatrix
    starts: Matrix
    weights: Ints

    checkpoints: Ints  # test lengths; the results have a column for each, and a last for the end
    theta: Cube
    se: Cube
    information: Matrix
    running_information: Matrix
    n_items: Ints
    reason: Bytes
    at_bound: Bytes
    singular: Bytes
    extreme: Bytes
    violations: Ints
    decision: Ints
    true_decision: Ints

    # A column an answer; these are empty unless asked for.
    kept_items: IntMatrix
    kept_answers: ByteMatrix
    trace_theta: Cube
    trace_se: Cube
    trace_criterion: Matrix


@intrinsic
def call_hook(typing: Any, address: Any, test: Any, hook: Any) -> Any:
    """Call the C function `int64 f(test, hook)` at `address`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [value.type for value in values[1:]])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int64(address, test, hook), lower
