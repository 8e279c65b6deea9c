"""Type II analysis of variance from the means of a design's cells."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

Term = tuple[str, ...]
RANK_TOLERANCE = 1e-8


def terms_up_to(factors: Sequence[str], order: int) -> list[Term]:
    return [term for size in range(1, order + 1) for term in itertools.combinations(factors, size)]


def source_name(term: Term) -> str:
    return " × ".join(term)


def _span(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the columns, which may be collinear where cells are missing."""
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, lengths > RANK_TOLERANCE]


class Model:
    """The linear model of some terms, on cells whose means are scaled by √(their sizes)."""

    def __init__(self, levels: pd.DataFrame, sizes: np.ndarray, terms: list[Term]) -> None:
        self.terms = terms
        self.root_sizes = np.sqrt(sizes)
        self._scale = self.root_sizes[:, None] / self.root_sizes.max()
        self._balanced = np.ptp(sizes) == 0 and len(levels) == math.prod(levels.nunique().tolist())
        self._dummies = {
            name: pd.get_dummies(levels[name], drop_first=True).to_numpy(float) for name in levels
        }

    def _columns(self, terms: list[Term]) -> np.ndarray:
        blocks = []
        for term in terms:
            block = self._scale
            for name in term:
                block = (block[:, :, None] * self._dummies[name][:, None]).reshape(len(block), -1)
            blocks.append(block)
        return np.hstack(blocks)

    @functools.cached_property
    def basis(self) -> np.ndarray:
        """An orthonormal basis of the whole model, with its intercept."""
        return _span(self._columns([(), *self.terms]))

    def _adjusted_for(self, term: Term) -> list[Term]:
        if self._balanced:  # all other terms are then orthogonal to it
            return terms_up_to(term, len(term) - 1)
        return [other for other in self.terms if not set(term) <= set(other)]

    def contrasts(self) -> Iterator[tuple[Term, np.ndarray]]:
        """Each term's orthonormal contrasts (cells, df), given the terms that do not hold it.

        The term's sum of squares is that of contrastsᵀ (√sizes × means). A term that the design
        confounds wholly with others has none, and is left out.
        """
        for term in self.terms:
            own = self._columns([term])
            if not own.size:
                continue
            others = self._columns([(), *self._adjusted_for(term)])
            residuals = OLS(own, _span(others), hasconst=False).fit(method="qr").resid
            contrasts = _span(residuals.reshape(own.shape))
            if contrasts.size:
                yield term, contrasts
