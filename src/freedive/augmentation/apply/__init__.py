"""Appliers, which run transformation functions over a collection of records."""
