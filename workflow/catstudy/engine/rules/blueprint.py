"""What the content rules are told of a bank. Imports no numba."""

from typing import NamedTuple

import numpy as np

NO_LABEL = -1
UNLIMITED = 2**31


class Blueprint(NamedTuple):
    """Labels are numbered through all the attributes together."""

    permitted: np.ndarray  # (items,) whether the item may be given at all
    labels: np.ndarray  # (items, attributes with quotas): the label, or NO_LABEL
    least: np.ndarray  # (labels,)
    most: np.ndarray  # (labels,)
    groups: np.ndarray  # (items,) the label among the targets; 0 without targets
    shares: np.ndarray  # (groups,)
    strata: np.ndarray  # (items,) 0 unless selection is a-stratified
    enemies: list[np.ndarray]  # sets of items
