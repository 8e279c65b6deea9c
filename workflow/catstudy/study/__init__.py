"""Typed settings, cells, seeds and digests. Imports neither numba nor pandas."""
