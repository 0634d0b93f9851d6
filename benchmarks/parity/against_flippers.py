"""Make the same calls on flippers and on freedive, and compare the results.

python benchmarks/parity/against_flippers.py
"""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import probe
from run import same

RANDOM = np.random.default_rng(0)
POLARITIES, BALANCE = np.arange(12) % 3, [0.2, 0.3, 0.5]
OWN = RANDOM.choice(3, (500, 1), p=BALANCE) == POLARITIES
L = pd.DataFrame(RANDOM.random(OWN.shape) < np.where(OWN, 0.8, 0.2), RANDOM.permutation(500)) * 1
SOFT = L * RANDOM.random(L.shape).round(1)
COVERED = L[L.any(axis=1)]


def snorkel_model(lib, balance, **options):
    model = lib.models.SnorkelModel(POLARITIES, 3, balance)
    model.fit(L, **options)
    probabilities = model.predict_proba(L), model.predict_proba(SOFT, ignore_abstains=True)
    return probabilities, model.predict(COVERED), model.loss_history


@probe.case(tolerance=1e-3)
def fits(lib):
    return [
        snorkel_model(lib, []),
        snorkel_model(lib, BALANCE, learning_rate=1e-2, num_epochs=10, prec_init=0.7, k=5e-3),
        snorkel_model(lib, BALANCE, num_epochs=300, prec_init=np.linspace(0.5, 0.9, 12)),
    ]


@probe.case
def voter(lib):
    model = lib.models.Voter(POLARITIES)
    return model.predict_proba(COVERED), model.predict(L), model.cardinality, model.n_weak


@probe.case
def matrix_functions(lib):
    plain = ["coverage", "total_coverage", "confidence", "overlaps", "is_labeled", "filter_labeled"]
    return [
        [getattr(lib, name)(matrix) for name in plain]
        + [getattr(lib, name)(matrix, POLARITIES) for name in ("summary", "matches", "conflicts")]
        + [lib.summary(matrix, POLARITIES, 2, True)]
        for matrix in (L, L.to_numpy())
    ], [lib.coverage(SOFT), lib.confidence(SOFT), lib.conflicts(SOFT, POLARITIES)]


@probe.case
def conversion(lib):
    frame = pd.DataFrame({"a": [0, 2, -1], "b": [-1, 1, 1], "c": -1}, index=[5, 3, 4])
    mappings = {}, {"b": [1, 0], "a": [2, 0], "c": [1]}
    return [lib.multipolar_to_monopolar(frame, mapping) for mapping in mappings]


@probe.case
def functions(lib):
    lfs = lib.lfs.LFS()

    @lfs.add(polarity=1)
    def first(df):
        return df[0] > 0

    @lfs.add(0)
    def second(df):
        return df[1]

    return lfs.create_matrix(SOFT), lfs.polarities


def main():
    if len(sys.argv) > 1:
        print(json.dumps({name: probe.answer(name, sys.argv[1], set()) for name in probe.CASES}))
        return 0
    python = runpy.run_path(str(Path(__file__).resolve().parents[1] / "harness.py"))["python"]
    ours, theirs = (
        json.loads(subprocess.check_output([python(library), __file__, library]))
        for library in ("freedive", "flippers")
    )
    different = [
        name
        for name, case in probe.CASES.items()
        if "raised" in ours[name] or not same(ours[name], theirs[name], case.tolerance)
    ]
    for name in different:
        print(f"{name}\n  flippers: {str(theirs[name])[:600]}\n  freedive: {str(ours[name])[:600]}")
    print(f"{len(probe.CASES)} cases, {len(different)} differ")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main())
