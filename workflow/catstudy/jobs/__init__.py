"""What the workflow's jobs do. Each reads its description from a file in the cache."""

import gc

# Imports and planning make many objects and little garbage; at the default of 700, looking for
# it takes a tenth of a short job.
gc.set_threshold(100_000)
