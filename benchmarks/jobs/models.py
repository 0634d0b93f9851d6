"""The label models of Snorkel and flippers, and flippers' matrix functions, on 50 sources."""

from importlib import import_module

from harness import job

SOURCES = 50
# Classes, and the share of cells that hold a vote.
SHAPES = {"sparse": (2, 0.1), "dense": (2, 0.9), "10 classes": (10, 0.1), "dense, 10": (10, 0.9)}


def draw(size, cells):
    """Fill an int64 matrix in blocks, so that drawing it does not set the peak memory."""
    import numpy as np

    random, matrix = np.random.default_rng(0), np.empty((size, SOURCES), np.int64)
    for start in range(0, size, 10_000):
        block = matrix[start : start + 10_000]
        block[:] = cells(np, random, len(block))
    return matrix


def multipolar(size, classes=2, coverage=0.1):
    def cells(np, random, rows):
        truth, shape = random.integers(classes, size=(rows, 1)), (rows, SOURCES)
        right = random.random(shape) < np.linspace(0.6, 0.9, SOURCES)
        said = np.where(right, truth, (truth + random.integers(1, classes, shape)) % classes)
        return np.where(random.random(shape) < coverage, said, -1)

    return draw(size, cells)


def monopolar(size, classes=2, coverage=0.1):
    polarities = [source % classes for source in range(SOURCES)]

    def cells(np, random, rows):
        own = random.integers(classes, size=(rows, 1)) == polarities
        return random.random((rows, SOURCES)) < np.where(own, coverage, coverage / 4)

    return draw(size, cells), polarities


def fit_and_predict(make, matrix, **options):
    def run():
        model = make()
        model.fit(matrix, **options)
        return model.predict(matrix)

    return run


def register_models(shape, classes, coverage):
    @job(f"LabelModel, fit and predict ({shape})", peers=["snorkel"], target=50)
    def label_model(side, size):
        kind = import_module(f"{side}.labeling.model").LabelModel
        matrix = multipolar(size, classes, coverage)
        return fit_and_predict(lambda: kind(classes, verbose=False), matrix, progress_bar=False)

    @job(f"majority vote ({shape})", peers=["snorkel"], target=100, same=True, peer_size=100_000)
    def majority_vote(side, size):
        voter = import_module(f"{side}.labeling.model").MajorityLabelVoter(classes)
        matrix = multipolar(size, classes, coverage)
        return lambda: voter.predict(matrix)

    @job(f"SnorkelModel, fit and predict ({shape})", peers=["flippers"], target=3)
    def snorkel_model(side, size):
        kind = import_module(f"{side}.models").SnorkelModel
        matrix, polarities = monopolar(size, classes, coverage)
        return fit_and_predict(lambda: kind(polarities, classes), matrix)


def register_function(name, takes_polarities):
    @job(f"flippers' {name}", peers=["flippers"], same=True)
    def function(side, size):
        import pandas as pd

        matrix, polarities = monopolar(size)
        arguments = (pd.DataFrame(matrix), polarities)[: 1 + takes_polarities]
        call = getattr(import_module(side), name)
        return lambda: call(*arguments)


for shape, (classes, coverage) in SHAPES.items():
    register_models(shape, classes, coverage)
for name in ("confidence", "overlaps"):
    register_function(name, takes_polarities=False)
for name in ("summary", "matches", "conflicts"):
    register_function(name, takes_polarities=True)


@job("Voter, fit and predict", peers=["flippers"])
def voter(side, size):
    kind = import_module(f"{side}.models").Voter
    matrix, polarities = monopolar(size)
    return fit_and_predict(lambda: kind(polarities), matrix, class_balances=[0.6, 0.4])


@job("flippers' multipolar_to_monopolar", peers=["flippers"])
def multipolar_to_monopolar(side, size):
    import pandas as pd

    convert, frame = import_module(side).multipolar_to_monopolar, pd.DataFrame(multipolar(size))
    return lambda: convert(frame)


@job("flippers' LFS", peers=["flippers"], same=True)
def create_matrix(side, size):
    import pandas as pd

    lfs, frame = import_module(f"{side}.lfs").LFS(), pd.DataFrame({"number": range(size)})
    for source in range(SOURCES):

        def function(df, limit=size * source // SOURCES):
            return df["number"] > limit

        function.__name__ = f"above_{source}"
        lfs.add(source % 2)(function)
    return lambda: lfs.create_matrix(frame)


@job("MajorityClassVoter", peers=["snorkel"], same=True, peer_size=100_000)
def majority_class(side, size):
    voter, matrix = import_module(f"{side}.labeling.model").MajorityClassVoter(), multipolar(size)
    voter.fit(import_module("numpy").array([0.7, 0.3]))
    return lambda: voter.predict(matrix)


@job("RandomVoter", peers=["snorkel"], peer_size=100_000)
def random_voter(side, size):
    voter, matrix = import_module(f"{side}.labeling.model").RandomVoter(), multipolar(size)
    return lambda: voter.predict(matrix)
