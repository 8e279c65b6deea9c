"""The report of any study."""

from collections.abc import Mapping
from pathlib import Path

from catstudy.report import comparison, effects, findings, items, population, precision, trace
from catstudy.report.blocks import Section
from catstudy.report.page import write_page
from catstudy.report.provenance import provenance
from catstudy.report.results import Results
from catstudy.report.spreadsheet import write_csv
from catstudy.study.cells import Study

MAX_EXPOSURE_ROWS = 1_000_000  # about what a spreadsheet opens

SECTIONS = (
    comparison.summary,
    comparison.differences,
    precision.decisions,
    precision.across_ability,
    precision.by_length,
    precision.honesty,
    effects.effects,
    items.endings,
    items.exposure,
    items.information,
    population.population,
    trace.traces,
)


def _sections(results: Results) -> list[Section]:
    whole = {"overall": results.overall, "conditional": results.conditional}
    if results.overall["bank_items"].sum() <= MAX_EXPOSURE_ROWS:
        whole["exposure"] = results.read("exposure")
    for name, table in whole.items():
        write_csv(table, results.out / "tables" / f"{name}.csv")
    return [section(results) for section in SECTIONS]


def write_report(
    study: Study, folder: Path, versions: Mapping[str, str], out: Path | None = None
) -> None:
    """From the tables in `folder`, write report.html, figures/ and tables/ there or to `out`."""
    results = Results(study, folder, out or folder)
    sections = [*_sections(results), provenance(study, versions)]
    title = study.presentation.title or study.name
    write_page(results.out / "report.html", title, sections, findings.lead(results))
