"""Appliers, which run rules and labeling functions over a collection of records."""
