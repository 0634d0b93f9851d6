"""Tasks and labels for slice-based learning. Needs the `torch` extra."""

from freedive.slicing.aware.tasks import add_slice_labels, convert_to_slice_tasks

__all__ = ["add_slice_labels", "convert_to_slice_tasks"]
