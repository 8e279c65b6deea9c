"""Items' terms at a set of abilities. In one dimension the set is fixed, and the terms are kept."""

import numpy as np

from catstudy.engine.core.compiler import inline, kernel
from catstudy.engine.core.lanes import WIDTH, load, padded, spread, store, zeros
from catstudy.engine.core.structs import Floats, Ints, Matrix, Struct
from catstudy.engine.items import Items, Parameters, exp_eta_at, item_terms, pick
from catstudy.engine.models import curvature_limit

PROBABILITY, SCORE, INFORMATION, SKEW = range(4)

_TABLE_VALUES = 2**23  # 64 MB a thread; past that, rows share places and are worked out again


class Nodes(Struct):
    theta: Matrix  # a column a node
    weights: Floats  # of the quadrature, for fixed nodes
    is_fixed: bool
    first_row: Ints  # each item has two rows a category, and two more
    table: Matrix
    held: Ints  # which row each place of the table holds


def fixed_nodes(
    bank: Parameters, bounds: tuple[float, float], length: int, precision: float
) -> Nodes:
    """Clenshaw-Curtis nodes, nowhere farther apart than the SD of the narrowest posterior.

    Such a rule integrates a bell to about 1e-8, and its nodes crowd where a bound cuts one off.
    """
    curvature = np.sort(bank.slopes[:, 0] ** 2 * curvature_limit(bank.family, bank.categories))
    spacing = max(curvature[-length:].sum() + precision, 12 * curvature[-1], 25.0) ** -0.5
    half = (bounds[1] - bounds[0]) / 2
    intervals = padded(int(np.clip(np.pi * half / spacing, 32, 2**16))) - 1
    theta = bounds[0] + half * (1 - np.cos(np.linspace(0, np.pi, intervals + 1)))
    theta[-1] = bounds[1]
    moments = np.zeros(intervals + 1)  # of the Chebyshev polynomials
    moments[::2] = 2 / (1 - np.arange(0, intervals + 1, 2.0) ** 2)
    weights = np.fft.irfft(moments, 2 * intervals)[: intervals + 1]
    weights[1:-1] *= 2
    first_row = np.cumsum(np.append(0, 2 * bank.categories + 2))
    places = min(2 ** int(first_row[-1]).bit_length(), _TABLE_VALUES >> intervals.bit_length())
    return Nodes(
        theta=theta[None],
        weights=weights,
        is_fixed=True,
        first_row=first_row,
        table=zeros(places, len(theta)),
        held=np.full(places, -1),
    )


def moving_nodes(dimensions: int, count: int) -> Nodes:
    return Nodes(theta=zeros(dimensions, count), is_fixed=False, table=zeros(1, count))


@kernel
def _fill(nodes: Nodes, bank: Items, item: int, term: int, answer: int, row: np.ndarray) -> None:
    exp_eta_at(bank, item, nodes.theta, row)
    picked = pick(bank, item)
    if term == PROBABILITY:
        for g in range(0, len(row), WIDTH):
            store(row, g, item_terms(bank, picked, load(row, g), spread(answer)).probability)
        return
    for g in range(0, len(row), WIDTH):
        terms = item_terms(bank, picked, load(row, g), spread(answer))
        other = terms.information if term == INFORMATION else terms.skew
        store(row, g, terms.score if term == SCORE else other)


@inline
def term_row(nodes: Nodes, bank: Items, item: int, term: int, answer: int) -> int:
    """The row of `table` that has one of an item's terms at every node, until the next call."""
    place, missing = 0, True
    if nodes.is_fixed:
        row = nodes.first_row[item] + (term - 2 if term >= INFORMATION else 2 + 2 * answer + term)
        place = row & (len(nodes.held) - 1)
        missing = nodes.held[place] != row
        nodes.held[place] = row
    if missing:
        _fill(nodes, bank, item, term, answer, nodes.table[place])
    return place
