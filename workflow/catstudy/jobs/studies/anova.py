"""The job that writes a study's analysis of variance."""

from catstudy.analysis import effects
from catstudy.jobs.cache import Cache
from catstudy.jobs.job import Job
from catstudy.jobs.studies.stored import StoredStudy
from catstudy.storage import write_parquet


def analyse_variance(job: Job, cache: Cache, threads: int) -> None:
    stored = StoredStudy(job, cache)
    with stored.replacing() as out:
        table = effects.analyse_variance(stored.study, stored.cell_data())
        write_parquet(out / "anova.parquet", table, stored.provenance)
