"""Indices, their Monte Carlo errors, and analysis of variance."""
