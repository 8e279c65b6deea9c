import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own copy of the package.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent))

from catstudy.pipeline.dag import load_pipeline
from catstudy.pipeline.location import ENVIRONMENT

PIPELINE = load_pipeline(workflow, config)
CACHE = PIPELINE.cache


wildcard_constraints:
    digest="[0-9a-f]{24}",
    study=r"\w[\w.-]*",


def job_of(stage, wildcards):
    return PIPELINE.job(stage, wildcards.get("digest") or wildcards.study)


def cached(paths):
    """A cached file's name says what it holds, so its age says nothing."""
    return [ancient(path) for path in paths]


def needs(stage):
    return lambda wildcards: cached(PIPELINE.needs(job_of(stage, wildcards)))


def cells(wildcards):
    return cached(PIPELINE.cell_files(wildcards.study))


def if_outdated(stage):
    return lambda wildcards: (
        ancient(PIPELINE.trigger)
        if PIPELINE.is_current(stage, wildcards.study)
        else PIPELINE.trigger
    )


def describe(stage, script):
    """A rule's params. Snakemake tracks none that take `output`, and here digests do that."""

    def of_job(value):
        return lambda wildcards, output: value(job_of(stage, wildcards))

    return {
        "label": of_job(lambda job: job.label),
        "command": of_job(lambda job: PIPELINE.command(script, job)),
    }


def threads_for(stage):
    return lambda wildcards: PIPELINE.cost(job_of(stage, wildcards)).threads


def resources_for(stage):
    """Memory and minutes from the job's size, doubled at each retry."""

    def cost(wildcards):
        return PIPELINE.cost(job_of(stage, wildcards))

    return {
        "mem_mb": lambda wildcards, attempt: cost(wildcards).megabytes << attempt - 1,
        "runtime": lambda wildcards, threads, attempt: cost(wildcards).minutes(threads)
        << attempt - 1,
    }


def group_of_cell(wildcards):
    """On a cluster, short cells are submitted together."""
    on_cluster = workflow.remote_exec or not (workflow.local_exec or workflow.dryrun)
    if on_cluster and PIPELINE.is_short(job_of("cells", wildcards)):
        return "short"


def exhibit(study, path):
    """Mark a file for `snakemake --report`."""
    kind = "report" if path.suffix == ".html" else path.parent.name
    labels = {"name": path.stem}
    return report(str(path), category=study, subcategory=kind, labels=labels)


def study_results(study):
    return PIPELINE.stamps(study) + [
        exhibit(study, path) for path in PIPELINE.exhibits(study)
    ]
