from .bench import Bench as Bench
from .server import serve as serve
