from freedive.ml import *  # noqa: F403
