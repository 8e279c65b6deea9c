"""Draw a study's figures and tables, and write its report."""

from catstudy.jobs.job import run
from catstudy.jobs.studies.page import write_report

run(write_report)
