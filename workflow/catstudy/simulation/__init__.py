"""Joins settings, banks and people to the engine."""
