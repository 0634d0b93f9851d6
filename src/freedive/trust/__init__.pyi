from .confidence import Calibration as Calibration
from .precision import Guarantee as Guarantee
from .shares import Draw as Draw
from .shares import Sums as Sums
from .shares import estimate_shares as estimate_shares
from .units import sampling_units as sampling_units
