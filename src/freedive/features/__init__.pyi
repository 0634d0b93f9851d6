from .encoder import Encoder as Encoder
from .encoder import embed as embed
from .encoder_files import DEFAULT_ENCODER as DEFAULT_ENCODER
from .encoder_files import encoder_fingerprint as encoder_fingerprint
from .space import TextSpace as TextSpace
from .space import TextVectors as TextVectors
from .space import vectorize as vectorize
from .terms import as_texts as as_texts
