from . import corpus as corpus
from .corpus import load_driver as load_driver
