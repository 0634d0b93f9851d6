from .collection import LFS as LFS
