"""A training run's log, for TensorBoard."""

from typing import Any

from freedive.classification.training.loggers.log_writer import LogWriter
from freedive.errors import require


class TensorBoardWriter(LogWriter):
    """A `LogWriter` that also sends scalars and settings to TensorBoard, through `writer`."""

    def __init__(self, **kwargs: Any) -> None:
        tensorboard = require("torch.utils.tensorboard", "torch")
        super().__init__(**kwargs)
        self.writer = tensorboard.SummaryWriter(self.log_dir)

    def add_scalar(self, name: str, value: float, step: float) -> None:
        super().add_scalar(name, value, step)
        self.writer.add_scalar(name, value, step)

    def write_config(self, config: Any, config_filename: str = "config.json") -> None:
        super().write_config(config, config_filename)
        self.writer.add_text("config", str(config))

    def cleanup(self) -> None:
        super().cleanup()
        self.writer.close()
