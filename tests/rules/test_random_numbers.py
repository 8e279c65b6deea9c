"""Results follow the seed and the cell's names, and nothing else."""

import numpy as np
import pytest

from rules.audit import run
from rules.banks import mixed_bank

LINEAR = {"selection": {"rule": "linear"}, "keep": "items"}


@pytest.mark.parametrize(
    ("dimensions", "settings"),
    [
        (1, {"estimator": {"method": "wle"}, "start": {"random_items": 2}}),
        (1, {"selection": {"rule": "random"}}),
        (1, {"selection": {"rule": "min_variance"}, "stop": {"se": 0.5, "max_items": 6}}),
        (1, {"exposure": {"randomesque": 3}, "content": {"enemies": "passage"}}),
        (1, {"exposure": {"sympson_hetter": {"max_rate": 0.4, "tests": 500, "rounds": 9}}}),
        (1, {"exposure": {"progressive_restricted": {"max_rate": 0.4}}}),
        (2, {"estimator": {"method": "eap"}}),
        (2, {"estimator": {"method": "mle"}}),
        (2, {"estimator": {"method": "map", "grid_points": 21}}),
    ],
    ids=str,
)
def test_threads_change_nothing(dimensions, settings):
    settings = {"stop": {"max_items": 6}, "replications": 3, **settings}
    one, many = (run(mixed_bank(30, dimensions), 251, threads=n, **settings) for n in (1, 5))
    assert one.to_csv().splitlines() == many.to_csv().splitlines()


def test_a_cell_does_not_depend_on_the_others():
    def eap_cell(methods):
        tests = run(mixed_bank(), 20, factors={"estimator.method": methods}, **LINEAR)
        return tests["answers"][tests["estimator.method"] == "eap"].tolist()

    assert eap_cell(["eap", "map"]) == eap_cell(["wle", "mle", "eap"])


@pytest.mark.parametrize("common", [False, True])
def test_common_random_numbers_give_a_person_the_same_answer_in_every_cell(common):
    factors = {"selection.rule": ["max_info", "random", "linear"]}
    tests = run(mixed_bank(), 30, factors=factors, replications=2, common_random_numbers=common)
    answers = tests.explode(["items", "answers"])
    assert (
        answers.groupby(["person", "replication", "items"])["answers"].nunique() == 1
    ).all() == common
    assert (answers.groupby(["person", "items"])["answers"].nunique() > 1).any()


def test_common_random_numbers_follow_an_item_into_another_bank():
    bank, rows = mixed_bank(), np.array([20, 3, 11])
    whole, part = (
        run(b, 30, common_random_numbers=True, **LINEAR) for b in (bank, bank.take(rows))
    )
    np.testing.assert_array_equal(np.stack(whole["answers"])[:, rows], np.stack(part["answers"]))


def test_the_draw_of_an_item_is_independent_of_its_answer():
    bank, n = mixed_bank(), 4000
    people = {"abilities": np.zeros(n), "keep": "items"}
    everyone = np.stack(run(bank, abilities=np.zeros(n), **LINEAR)["answers"])
    for settings in ({"selection": {"rule": "random"}}, {"start": {"random_items": 1}}):
        tests = run(bank, stop={"max_items": 1}, **people, **settings)
        drawn = tests["answers"].str[0]
        assert drawn.mean() == pytest.approx(everyone.mean(), abs=4 * drawn.std() / np.sqrt(n))
