"""Runs a job of programs.py in PyPI's mirt or catsim:  run_python.py job.json results.json"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
Test = tuple[Any, Any, float]  # items, answers, θ
Simulator = Callable[[int], list[Test]]


def mirt_model(bank: Arrays) -> Any:
    from mirt import models

    a, d, kind = bank["slopes"][:, 0], bank["intercepts"].astype(float), bank["models"][0]
    if kind == "gpcm":
        model = models.GeneralizedPartialCredit(len(a), (1 + np.isfinite(d).sum(1)).tolist())
        model.set_parameters(steps=np.nan_to_num(-np.diff(d, prepend=0) / a[:, None]))
    elif kind == "3pl":
        model = models.ThreeParameterLogistic(len(a))
        model.set_parameters(difficulty=-d[:, 0] / a, guessing=bank["lower"])
    else:
        model = models.TwoParameterLogistic(len(a)).set_parameters(difficulty=-d[:, 0] / a)
    model._is_fitted = True  # mirt has no public way to adopt known parameters
    return model.set_parameters(discrimination=a)


def mirt(job: Arrays, bank: Arrays, options: dict[str, Any]) -> Simulator:
    """`options` are CATEngine's, with `use_rust`, `replay` and `min_information`."""
    from mirt.cat import CATEngine, selection, stopping

    class NarrowingKullbackLeibler(selection.KullbackLeibler):
        """mirt's own criterion, over the usual interval of ±3 ÷ √n in place of a fixed one."""

        def select_item(self, model: Any, theta: float, free: set, given: list, _: Any) -> int:
            width = 3 / np.sqrt(max(len(given), 1))
            return selection.KullbackLeibler(width, 400).select_item(model, theta, free)

    model, use_rust, replay = (
        mirt_model(bank),
        options.pop("use_rust", True),
        options.pop("replay", 0),
    )
    if options.get("item_selection") == "narrowing KL":
        options["item_selection"] = NarrowingKullbackLeibler()
    if least := options.pop("min_information", None):
        options["stopping_rule"] = stopping.MinInformationStop(model, least)
    engine = CATEngine(
        model, **{"se_threshold": 1e-9, "theta_bounds": (-6, 6), "seed": 1, **options}
    )

    def simulate(n: int) -> list[Test]:
        if replay:
            rows = job["responses"][:n]
            results = [engine.run_simulation(0.0, lambda i, _, row=row: row[i]) for row in rows]
        else:
            results = engine.run_batch_simulation(job["abilities"][:n, 0], use_rust=use_rust)
        return [(test.items_administered, test.responses, test.theta) for test in results]

    return simulate


def catsim(job: Arrays, bank: Arrays, options: dict[str, Any]) -> Simulator:
    """Maximum likelihood, with the selector named in `options`."""
    from catsim import estimation, initialization, selection, simulation, stopping

    a = bank["slopes"][:, 0]
    items = np.column_stack([a, -bank["intercepts"][:, 0] / a, bank["lower"], bank["upper"]])

    def simulate(n: int) -> list[Test]:
        simulator = simulation.Simulator(items, job["abilities"][:n, 0])
        simulator.simulate(
            initialization.FixedPointInitializer(0),
            getattr(selection, options["selector"])(),
            estimation.NumericalSearchEstimator(),
            stopping.TestLengthStopper(max_items=options["max_items"]),
        )
        parts = simulator.administered_items, simulator.response_vectors
        return list(zip(*parts, simulator.latest_estimations, strict=True))

    return simulate


def timed(simulate: Simulator, n: int) -> tuple[float, list[Test]]:
    began = time.process_time()
    tests = simulate(n)
    return time.process_time() - began, tests


def run(simulate: Simulator, people: int, budget: float | None) -> dict[str, Any]:
    """Give tests to everyone, or to ever more until the time is used and a test gets no cheaper."""
    n = people if budget is None else 1
    seconds, tests = timed(simulate, n)
    before = np.inf
    while n < people and (seconds < budget / 2 or seconds / n < 0.8 * before):
        before, n = seconds / n, min(people, max(4 * n, int(n * budget / max(seconds, 1e-3))))
        seconds, tests = timed(simulate, n)
    rows = [
        {"items": list(map(int, items)), "answers": list(map(int, answers)), "theta": [theta]}
        for items, answers, theta in tests
    ]
    return {"seconds": seconds, "tests": rows}


def main(job_file: str, results_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    people = {key: np.array(job[key]) for key in ("abilities", "responses")}
    bank = {key: np.array(values) for key, values in job["bank"].items()}
    prepare = partial({"mirt": mirt, "catsim": catsim}[job["program"]], people, bank)
    count = max(map(len, people.values()))
    results = [run(prepare(options), count, job["seconds"]) for options in job["runs"]]
    Path(results_file).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
