"""Policies, which choose the transformations that each record gets."""
