"""Give the tests of one cell."""

from catstudy.jobs.cells import simulate_cell
from catstudy.jobs.job import run

run(simulate_cell)
