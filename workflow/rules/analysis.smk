rule compute_indices:
    """Gather a study's tests, and compute its conditional and overall indices."""
    input:
        cells,
        if_outdated("indices"),
        kernels=ancient(PIPELINE.kernels),
    output:
        **PIPELINE.outputs("indices"),
    log:
        CACHE.log("indices/{study}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("indices", "compute_indices.py"),
    message:
        "Computing the indices of {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


rule analyse_variance:
    """Analyse the variance that a study's factors explain."""
    input:
        cells,
        if_outdated("anova"),
        indices=rules.compute_indices.output.stamp,
    output:
        **PIPELINE.outputs("anova"),
    log:
        CACHE.log("anova/{study}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("anova", "analyse_variance.py"),
    message:
        "Analysing the variance of {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"
