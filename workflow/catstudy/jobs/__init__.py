"""What the workflow's jobs do. Each reads its description from a file in the cache."""
