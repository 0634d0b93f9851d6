from .core import BaseMapper as BaseMapper
from .core import LambdaMapper as LambdaMapper
from .core import Mapper as Mapper
from .core import lambda_mapper as lambda_mapper
