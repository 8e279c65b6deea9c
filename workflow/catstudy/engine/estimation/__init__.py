"""Ability estimators. `scorer` is the way in."""
