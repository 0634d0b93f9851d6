"""The trainer, with its logs, checkpoints and schedules."""
