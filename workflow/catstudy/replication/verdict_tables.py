"""The tables of verdicts and of their evidence."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from catstudy.replication.evidence import Draws, Measured
from catstudy.replication.paper import Paper
from catstudy.replication.verdicts import Check, Evidence, Match, Verdict, outcomes, verdict
from catstudy.report.blocks import Bullets, Mark, Section, TableBlock, number, save_table

_MARKS: dict[Verdict, Mark] = dict(zip(Verdict, ("good", "unsure", "bad"), strict=True))
_RULE = (
    "Each finding is a set of checks, and gets the verdict of its worst. A check is either a limit "
    "that a number of ours should keep, or a printed number that it should match.",
    "Our Monte Carlo error comes from resampling whole tests. The paper's is taken to be ours, "
    "scaled to its number of replications. The bank SD is the spread over ten other random banks "
    "of the shipped design, net of Monte Carlo error.",
    "A check fails when our number misses by more than t × the SD of a difference between two "
    "studies, which counts both Monte Carlo errors and two banks. Here t is Student's for 95% with "
    "9 degrees of freedom, Bonferroni-adjusted for the finding's checks.",
    "A limit is kept when our number is inside it by more than t × our own SD (our Monte Carlo "
    "error and one bank), with t unadjusted. A printed number is matched when the check does not "
    "fail, and a difference as large as the stated resolution would have shown.",
    "Any other check is not decidable. Limits, margins and resolutions were fixed before the "
    "studies were run.",
)


def tally(paper: Paper, verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[each]} {paper.words[each]}" for each in Verdict)


def _dependence(verdicts: Sequence[Verdict]) -> str:
    if {Verdict.REPRODUCED, Verdict.NOT_REPRODUCED} <= set(verdicts):
        return "yes"
    return "borderline" if len(set(verdicts)) > 1 else "no"


def findings_table(paper: Paper, claims: Sequence[Measured], draws: Draws) -> pd.DataFrame:
    """Each claim, with its verdicts on the drawn banks counted."""
    rows = []
    for position, each in enumerate(claims, start=1):
        claim, on_draws = each.claim, draws.verdicts(each)
        rows.append(
            {"no.": position, "finding": claim.finding, "source": claim.source}
            | {"rule": claim.rule, "note": claim.note}
            | {f"draws: {paper.words[found]}": on_draws.count(found) for found in Verdict}
            | {"depends on the draw": _dependence(on_draws)}
        )
    return pd.DataFrame(rows)


def verdict_table(
    paper: Paper, findings: pd.DataFrame, evidence: Sequence[Sequence[Evidence]], out: Path
) -> TableBlock:
    verdicts, table = [verdict(each) for each in evidence], findings.copy()
    table.insert(1, "verdict", [paper.words[each] for each in verdicts])
    shown = table[["no.", "verdict"]].assign(
        finding=table["finding"] + " (" + table["source"] + ")",
        rule=(table["rule"] + " " + table["note"]).str.strip(),
    )
    counts = table.filter(like="draws: ").astype(str).agg(" / ".join, axis=1)
    shown["other banks"] = counts
    marks = {(row, "verdict"): _MARKS[each] for row, each in enumerate(verdicts)}
    caption = (
        f"“Other banks” counts the verdicts on ten bank draws: {' / '.join(paper.words.values())}."
    )
    return save_table(table, out, "verdicts", caption, shown, marks=marks)


def _required(check: Check | Match) -> str:
    if isinstance(check, Match):
        return f"equal to {number(check.printed, 4)}"
    low, high = (f"{limit:.4g}".replace("-", "−") for limit in (check.low, check.high))
    if math.isinf(check.low) or math.isinf(check.high):
        return f"below {high}" if math.isinf(check.low) else f"above {low}"
    return f"from {low} to {high}"


def evidence_section(paper: Paper, evidence: Sequence[Sequence[Evidence]], out: Path) -> Section:
    rows: list[tuple] = []
    marks = {}
    for position, checks in enumerate(evidence, start=1):
        for each, outcome in zip(checks, outcomes(checks), strict=True):
            marks[len(rows), "outcome"] = _MARKS[outcome]
            check, errors = each.check, (each.our_error, each.paper_error, each.bank_sd)
            numbers = (float(check.value), *errors)
            rows.append((position, check.label, _required(check), *numbers, paper.words[outcome]))
    errors_shown = ["our MC error", "paper's MC error", "bank SD"]
    table = pd.DataFrame(
        rows, columns=["no.", "check", "should be", "ours", *errors_shown, "outcome"]
    )
    shown = table.map(lambda cell: number(cell, 4) if isinstance(cell, float) else cell)
    caption = "Every check, by the number of its finding."
    checks_table = save_table(table, out, "checks", caption, shown, marks=marks)
    return Section("How the verdicts are reached", [Bullets(_RULE), checks_table])
