from .error_analysis import get_label_buckets as get_label_buckets
from .error_analysis import get_label_instances as get_label_instances
from .metrics import Confusion as Confusion
from .metrics import metric_score as metric_score
from .scorer import Scorer as Scorer
