"""`ConsensusModel`, beside Snorkel's `LabelModel` and crowd-kit's Dawid-Skene."""

import texts
from harness import DATA, job
from jobs.models import SHAPES, monopolar, multipolar


def rules(size):
    import numpy as np

    fired, polarities = monopolar(size)
    return np.where(fired, polarities, -1)


def register(shape, classes, draw):
    @job(f"ConsensusModel, votes alone ({shape})", peers=["snorkel"], target=10, peer_size=200_000)
    def votes_alone(side, size):
        matrix = draw(size)
        if side == "freedive":
            from freedive.models import ConsensusModel

            return lambda: ConsensusModel(classes).fit_predict_proba(matrix)
        from snorkel.labeling.model import LabelModel

        def run():
            model = LabelModel(classes, verbose=False)
            model.fit(matrix, progress_bar=False)
            return model.predict_proba(matrix)

        return run


register("rules", 2, rules)
for name, shape in SHAPES.items():
    register(name, shape[0], lambda size, shape=shape: multipolar(size, *shape))


@job("ConsensusModel, with texts", peers=["snorkel"], sizes=(1_000, 100_000))
def with_texts(side, size):
    import numpy as np

    documents, rules = texts.news(size)[0], texts.keyword_rules(12)
    words = (set(document.lower().split()) for document in documents)
    matrix = np.array([[-1 if own.isdisjoint(keys) else c for c, keys in rules] for own in words])
    if side == "freedive":
        from freedive.models import ConsensusModel

        return lambda: ConsensusModel(4).fit_predict_proba(matrix, documents)
    from snorkel_pipeline import learn

    return lambda: learn(matrix, documents, 4)


@job("ConsensusModel, the largest crowd set", peers=["crowdkit"], sizes=(19_033,), target=10)
def crowd(side, size):
    """Both sides get the long table that crowd-kit takes."""
    import numpy as np
    import pandas as pd

    stored = np.load(DATA / "matrices" / "crowd-trec.npz")
    matrix = np.vstack([stored[name] for name in stored if name.startswith("L_")])[:size]
    rows, sources = np.nonzero(matrix >= 0)
    table = pd.DataFrame({"row": rows, "source": sources, "label": matrix[rows, sources]})
    if side == "freedive":
        from freedive.models import ConsensusModel

        return lambda: ConsensusModel().fit_predict_proba(table)
    from crowdkit.aggregation import DawidSkene

    table = table.rename(columns={"row": "task", "source": "worker"})
    return lambda: DawidSkene().fit_predict_proba(table)
