import itertools

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from catstudy.analysis.anova import Model, terms_up_to


def observations(seed, sizes):
    rng = np.random.default_rng(seed)
    cells = itertools.product("xyz", [5, 10], "pqrs")
    rows = [cell for cell in cells for _ in range(rng.choice(sizes))]
    frame = pd.DataFrame(rows, columns=["a", "b", "c"])
    effect = (frame.a == "x") * frame.b / 10 + (frame.c == "p")
    return frame.assign(y=effect + rng.normal(size=len(frame)))


def sums_of_squares(frame, factors):
    cells = frame.groupby(factors).y.agg(["mean", "size"])
    model = Model(cells.index.to_frame(), cells["size"].to_numpy(), terms_up_to(factors, 3))
    scaled = model.root_sizes * cells["mean"].to_numpy()
    rows = {":".join(t): (np.square(scaled @ c).sum(), c.shape[1]) for t, c in model.contrasts()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["sum_sq", "df"])


@pytest.mark.parametrize("sizes", [[4], [2, 3, 9]], ids=["balanced", "unbalanced"])
@pytest.mark.parametrize("seed", range(2))
def test_cell_means_give_statsmodels_sums_of_the_raw_rows(seed, sizes):
    frame = observations(seed, sizes)
    expected = anova_lm(ols("y ~ a * b * c", frame.astype({"b": str})).fit(), typ=2)
    table = sums_of_squares(frame, ["a", "b", "c"])
    assert len(table) == 7
    np.testing.assert_allclose(table, expected.loc[table.index, ["sum_sq", "df"]], rtol=1e-8)


def test_a_missing_cell_costs_the_interaction_one_degree_of_freedom():
    frame = observations(0, [3]).query("not (a == 'x' and c == 'p')")
    table = sums_of_squares(frame, ["a", "c"])
    additive = ols("y ~ a + c", frame).fit()
    within = ((frame.y - frame.groupby(["a", "c"]).y.transform("mean")) ** 2).sum()
    assert table.df.to_dict() == {"a": 2, "c": 3, "a:c": 5}
    assert table.sum_sq["a:c"] == pytest.approx(additive.ssr - within)
    assert table.sum_sq["a"] == pytest.approx(anova_lm(additive, typ=2).sum_sq["a"])
