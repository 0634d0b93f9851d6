from .space import TextSpace as TextSpace
from .space import TextVectors as TextVectors
from .space import vectorize as vectorize
from .terms import as_texts as as_texts
