"""PyTorch modules for slice-based learning."""
