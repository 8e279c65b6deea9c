"""The settings of one cell: everything that decides its tests."""

from typing import Literal

from pydantic import Field

from catstudy.study.banks import BankSource, TrueBank
from catstudy.study.base import Count, Settings, Whole
from catstudy.study.estimation import Estimator
from catstudy.study.people import AbilitySource, ResponseSource
from catstudy.study.rules import Content, Exposure, Selection, Start, Stop


class Procedure(Settings):
    """How tests are given, whatever the bank and the people."""

    seed: Whole = 0
    """Seed of all random numbers."""
    replications: Count = 1
    """Tests for each person."""
    common_random_numbers: bool = False
    """Give a person the same luck on an item in every cell, so that comparisons are paired."""
    estimator: Estimator = Field(default_factory=Estimator)
    start: Start = Field(default_factory=Start)
    selection: Selection = Field(default_factory=Selection)
    exposure: Exposure = Field(default_factory=Exposure)
    content: Content = Field(default_factory=Content)
    stop: Stop = Field(default_factory=Stop)
    record_at: list[Count] = Field(default_factory=list)
    """Also record the estimate after each of these numbers of items."""
    keep: Literal["items", "trace"] | None = None
    """Store each test's items and answers; `trace` adds θ, SE and the criterion at each step."""


class Design(Procedure):
    """A procedure with its bank and people."""

    bank: BankSource
    true_bank: TrueBank | None = None
    abilities: AbilitySource | None = None
    responses: ResponseSource | None = None
