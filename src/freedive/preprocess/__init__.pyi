from .core import BasePreprocessor as BasePreprocessor
from .core import LambdaPreprocessor as LambdaPreprocessor
from .core import Preprocessor as Preprocessor
from .core import preprocessor as preprocessor
