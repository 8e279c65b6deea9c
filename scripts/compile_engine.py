"""Compile the kernels once, before the cells start."""

from catstudy.jobs.cells import compile_engine
from catstudy.jobs.job import run

run(compile_engine)
