"""Appliers, which run slicing functions over a collection of records."""
