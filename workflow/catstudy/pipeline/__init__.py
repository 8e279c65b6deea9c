"""From a study file to the jobs that Snakemake runs."""
