from .checkpointer import Checkpointer as Checkpointer
from .checkpointer import CheckpointerConfig as CheckpointerConfig
from .log_manager import LogManager as LogManager
from .log_manager import LogManagerConfig as LogManagerConfig
from .log_writer import LogWriter as LogWriter
from .log_writer import LogWriterConfig as LogWriterConfig
from .tensorboard_writer import TensorBoardWriter as TensorBoardWriter
