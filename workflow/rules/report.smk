rule write_report:
    """Draw a study's figures and tables, and write its report."""
    input:
        cells,
        if_outdated("report"),
        anova=rules.analyse_variance.output.stamp,
        kernels=ancient(PIPELINE.kernels),
    output:
        **PIPELINE.outputs("report"),
    log:
        CACHE.log("report/{study}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("report", "write_report.py"),
    message:
        "Writing the report of {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


# A target for each study, as in `snakemake wang-wang`.
for study in PIPELINE.plan.studies:

    rule:
        name:
            study
        input:
            study_results(study),
