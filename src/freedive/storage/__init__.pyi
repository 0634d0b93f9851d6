from .archive import State as State
from .archive import load as load
from .archive import save as save
from .atomic import StrPath as StrPath
from .atomic import atomic_file as atomic_file
from .atomic import atomic_folder as atomic_folder
from .atomic import refuse_overwrite as refuse_overwrite
