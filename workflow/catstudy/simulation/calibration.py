"""Calibrates the Sympson-Hetter control: each item's probability of being given once selected."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from catstudy.arrow import to_table
from catstudy.errors import StudyError
from catstudy.simulation.inputs import Inputs
from catstudy.study.design import Design, Procedure
from catstudy.study.people import AbilitySource, NormalSample
from catstudy.study.rules import SympsonHetter
from catstudy.study.seeds import generator


def calibration_population(
    control: SympsonHetter, source: AbilitySource | None, seed: int
) -> AbilitySource:
    """The stated population, or else fresh people from that of the cell."""
    if control.abilities is not None:
        source = control.abilities
    elif source is not None and source.grid is not None:
        normal = NormalSample(n=control.tests, **source.grid.population.model_dump())
        source = AbilitySource(normal=normal)
    elif source is not None and (source.normal or source.skewed or source.mixture):
        forms = {name: getattr(source, name) for name in ("normal", "skewed", "mixture")}
        larger = {"n": control.tests}
        source = AbilitySource(
            **{n: form.model_copy(update=larger) for n, form in forms.items() if form}
        )
    else:
        raise StudyError(
            "exposure.sympson_hetter: state the population to calibrate on under `abilities`, "
            "such as {normal: {n: 10000}}"
        )
    fresh = int(generator(seed, "calibration").integers(2**31))
    return source if source.seed is not None else source.model_copy(update={"seed": fresh})


def calibration_procedure(procedure: Procedure) -> dict[str, object]:
    """The settings to change, so that cells which differ only in these share a calibration."""
    if procedure.start.file:
        raise StudyError(
            "start.file: has no start θ for the people of the Sympson-Hetter calibration; "
            "use start.error_sd"
        )
    estimator = procedure.estimator.model_copy(update={"final": None})
    unused = {"replications": 1, "common_random_numbers": False, "record_at": [], "keep": None}
    return {**unused, "estimator": estimator}


def calibration_design(design: Design) -> Design | None:
    """The design of the calibration that this one needs, if any."""
    control = design.exposure.sympson_hetter
    if control is None:
        return None
    abilities = calibration_population(control, design.abilities, design.seed)
    changes = {**calibration_procedure(design), "abilities": abilities, "responses": None}
    return design.model_copy(update=changes)


def calibrate(procedure: Procedure, inputs: Inputs, threads: int = 1) -> pa.Table:
    """Each round sets P(given | selected) = min(1, cap ÷ P(selected)) from simulated tests.

    P(selected) is averaged over the last third of the rounds. One more round checks the result.
    """
    from catstudy.simulation.run import Simulation  # planning a study needs no numba

    control = procedure.exposure.sympson_hetter
    if control is None:
        raise StudyError("there is no Sympson-Hetter control to calibrate")
    replications = -(-control.tests // inputs.n_persons)
    procedure = procedure.model_copy(update={"replications": replications})

    def simulate(admission: np.ndarray, number: int) -> Simulation:
        simulation = Simulation(
            procedure, replace(inputs, admission=admission), {"calibration round": number}, threads
        )
        for _ in simulation.run():
            pass
        return simulation

    admission, selected = np.ones(len(inputs.bank)), np.zeros(len(inputs.bank))
    for number in range(control.rounds):
        averaged = max(1, number + 1 - control.rounds * 2 // 3)
        selected += (simulate(admission, number).rates("selected") - selected) / averaged
        admission = control.max_rate / np.maximum(selected, control.max_rate)

    rates, cap = simulate(admission, control.rounds).rates("given"), control.max_rate
    weights = None if inputs.abilities is None else inputs.abilities.weights
    tests = replications * (inputs.n_persons if weights is None else 1 / np.sum(weights**2))
    if rates.max() > cap + 6 * np.sqrt(cap * (1 - cap) / tests) + 1e-9:
        raise StudyError(
            f"exposure.sympson_hetter: after {control.rounds} rounds an item still has a rate of "
            f"{rates.max():.3f}, above max_rate {cap:g}; raise `rounds`, or the cap"
        )
    return to_table({"id": inputs.bank.ids, "admission": admission, "rate": rates})
