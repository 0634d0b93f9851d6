from .base import BaseLabeler as BaseLabeler
