"""Random banks of mixed item models, with attributes for the content rules."""

from functools import cache

import numpy as np

import plain


@cache
def mixed_bank(n=30, dimensions=1, models=plain.MODELS):
    rng = np.random.default_rng([n, dimensions])
    return plain.random_bank(
        rng,
        n,
        dimensions,
        models,
        slopes=(0.6, 2.0),
        topic=rng.permutation(np.resize(list("abc"), n)),
        kind=rng.permutation(np.resize(list("xy"), n)),
        passage=[f"p{i // 3}" if i < n // 2 else "" for i in range(n)],
    )


def bank_for(dimensions, n=30):
    """In several dimensions without guessing, so that every estimate has a single mode."""
    return mixed_bank(n, dimensions, plain.MODELS if dimensions == 1 else ("2pl", "gpcm", "grm"))
