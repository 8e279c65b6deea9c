"""Finds the settings that have no effect in a cell, so that none is silently ignored."""

from catstudy.study.design import Procedure
from catstudy.study.merging import Key
from catstudy.study.rules import RULE_KEYS

_POSTERIOR_RULES = ("posterior_info", "min_variance", "function")


def needs_posterior(procedure: Procedure) -> bool:
    """Whether a rule of the test, apart from the estimator, looks at the posterior."""
    stop = procedure.stop
    return procedure.selection.name in _POSTERIOR_RULES or bool(stop.se_reduction or stop.function)


def idle_settings(procedure: Procedure) -> dict[Key, str]:
    """Keys that would change nothing in this procedure, each with what it needs."""
    estimator, selection, stop = procedure.estimator, procedure.selection, procedure.stop
    idle: dict[Key, str] = {
        ("selection", key): f"selection.rule: {rule}"
        for key, rule in RULE_KEYS.items()
        if selection.name != rule
    }
    if not selection.function:
        idle["selection", "params"] = "selection.function"
    if not stop.function:
        idle["stop", "params"] = "stop.function"
    if "map" not in estimator.methods:
        idle["estimator", "map_se"] = "the method map"
    if estimator.methods <= {"map", "eap"}:
        idle["estimator", "fallback"] = "the method mle or wle"
    if not (
        estimator.methods & {"map", "eap"}
        or estimator.fallback
        or stop.reliability
        or needs_posterior(procedure)
    ):
        idle["estimator", "prior", "sd"] = "a Bayesian method or rule"
        idle["estimator", "prior", "correlation"] = "a Bayesian method or rule"
    if stop.classify and not (stop.classify.confidence or stop.classify.sprt):
        idle["stop", "classify", "undecided"] = "stop.classify.confidence or stop.classify.sprt"
    if selection.name in ("random", "linear"):
        for key in ("theta", "file", "error_sd"):
            idle["start", key] = "a selection rule that looks at the estimate"
    return idle
