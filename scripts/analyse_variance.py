"""Analyse the variance that a study's factors explain."""

from catstudy.jobs.job import run
from catstudy.jobs.studies.anova import analyse_variance

run(analyse_variance)
