import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import fdtrc
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from catstudy.analysis.anova import Model, source_name, terms_up_to


def anova(frame, response, factors):
    """The classical full-factorial table of independent observations, with η² = SS ÷ total SS."""
    values = frame[response].to_numpy(float)
    cells = frame.groupby(list(factors), observed=True)[response].agg(["mean", "size"])
    sizes, means = cells["size"].to_numpy(float), cells["mean"].to_numpy(float)
    model = Model(cells.index.to_frame(), sizes, terms_up_to(factors, len(factors)))
    centred = model.root_sizes * (means - values.mean())
    total = np.square(values - values.mean()).sum()
    error_ss, error_df = total - centred @ centred, len(frame) - len(cells)

    rows = []
    for term, contrasts in model.contrasts():
        df, ss = contrasts.shape[1], np.square(centred @ contrasts).sum()
        f = ss * error_df / (error_ss * df)
        rows.append((source_name(term), df, ss, f, fdtrc(df, error_df, f)))
    rows.append(("residual", error_df, error_ss, np.nan, np.nan))
    table = pd.DataFrame(rows, columns=["source", "df", "ss", "f", "p"])
    return table.assign(eta_squared=table["ss"] / total)


def observations(seed, sizes):
    rng = np.random.default_rng(seed)
    cells = itertools.product("xyz", [5, 10], "pqrs")
    rows = [cell for cell in cells for _ in range(rng.choice(sizes))]
    frame = pd.DataFrame(rows, columns=["a", "b", "c"])
    effect = (frame.a == "x") * frame.b / 10 + (frame.c == "p")
    return frame.assign(y=effect + rng.normal(size=len(frame)))


@pytest.mark.parametrize("sizes", [[4], [2, 3, 9]], ids=["balanced", "unbalanced"])
@pytest.mark.parametrize("seed", range(2))
def test_table_equals_statsmodels_on_the_raw_rows(seed, sizes):
    frame = observations(seed, sizes)
    expected = anova_lm(ols("y ~ a * C(b) * c", frame).fit(), typ=2)
    expected.index = expected.index.str.replace("C(b)", "b").str.replace(":", " × ").str.lower()
    table = anova(frame, "y", ["a", "b", "c"]).set_index("source").loc[expected.index]
    np.testing.assert_allclose(
        table[["ss", "df", "f", "p"]], expected[["sum_sq", "df", "F", "PR(>F)"]], rtol=1e-8
    )
    total = frame.y.var() * (len(frame) - 1)
    np.testing.assert_allclose(table.eta_squared, expected.sum_sq / total)


def test_a_missing_cell_costs_the_interaction_one_degree_of_freedom():
    frame = observations(0, [3]).query("not (a == 'x' and c == 'p')")
    table = anova(frame, "y", ["a", "c"]).set_index("source")
    additive = ols("y ~ a + c", frame).fit()
    within = ((frame.y - frame.groupby(["a", "c"]).y.transform("mean")) ** 2).sum()
    assert table.df.to_dict() == {"a": 2, "c": 3, "a × c": 5, "residual": len(frame) - 11}
    assert table.ss["a × c"] == pytest.approx(additive.ssr - within)
    assert table.ss["a"] == pytest.approx(anova_lm(additive, typ=2).sum_sq["a"])
