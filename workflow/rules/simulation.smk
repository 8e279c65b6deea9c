rule compile_engine:
    """Compile the kernels once, before the cells start."""
    output:
        CACHE.path("kernels/{digest}", ".done"),
    log:
        CACHE.log("kernels/{digest}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("kernels", "compile_engine.py"),
    message:
        "Preparing {params.label}; compiling takes about a minute the first time"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


rule calibrate_exposure:
    """Find the Sympson-Hetter admission probabilities."""
    input:
        needs("calibrations"),
        kernels=ancient(PIPELINE.kernels),
    output:
        CACHE.path("calibrations/{digest}"),
    log:
        CACHE.log("calibrations/{digest}"),
    conda:
        ENVIRONMENT
    threads: threads_for("calibrations")
    resources:
        **resources_for("calibrations"),
    params:
        **describe("calibrations", "calibrate_exposure.py"),
    message:
        "Running {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


rule simulate_cell:
    """Give the tests of one cell."""
    input:
        needs("cells"),
        kernels=ancient(PIPELINE.kernels),
    output:
        tests=CACHE.path("cells/{digest}"),
        exposure=CACHE.exposure("cells/{digest}"),
    log:
        CACHE.log("cells/{digest}"),
    group:
        group_of_cell
    conda:
        ENVIRONMENT
    threads: threads_for("cells")
    resources:
        **resources_for("cells"),
        abreast=1,
    params:
        **describe("cells", "simulate_cell.py"),
    message:
        "Simulating {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"
