"""Read or generate an item bank."""

from catstudy.jobs.inputs import store_input
from catstudy.jobs.job import run

run(store_input)
