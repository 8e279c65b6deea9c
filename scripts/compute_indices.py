"""Gather a study's tests, and compute its conditional and overall indices."""

from catstudy.jobs.job import run
from catstudy.jobs.studies.indices import compute_indices

run(compute_indices)
