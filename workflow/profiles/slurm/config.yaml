# Submits cells and calibrations to SLURM. The other rules run where Snakemake does.
executor: slurm
jobs: 100
cores: 16  # the most that one submission asks for
local-cores: 2
group-components:
  short: 16  # cells of under a minute go in one submission
retries: 1  # with twice the memory and time
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
