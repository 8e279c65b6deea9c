"""Find the Sympson-Hetter admission probabilities."""

from catstudy.jobs.cells import calibrate_exposure
from catstudy.jobs.job import run

run(calibrate_exposure)
