# Monte Carlo studies of computerized adaptive tests. See docs/running.md.
# Runs the studies of config.yaml, or instead those of the file given with --configfile.


include: "workflow/rules/common.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        [study_results(study) for study in PIPELINE.plan.studies],
