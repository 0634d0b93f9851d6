"""freedive's intervals for a class's share, beside ppi-python's on the same simulated inputs.

.peers/snorkel/bin/python benchmarks/intervals.py
"""

import runpy

import numpy as np
from harness import ROOT
from ppi_py import ppi_mean_ci

OURS = runpy.run_path(str(ROOT / "src/freedive/trust/shares.py"))  # it needs only NumPy
DRAWS, ROWS = 500, 20_000


def compare(share, size, random):
    """The model finds 80% of the class, and a tenth as many that are not in it."""
    truth = 1.0 * (random.random(ROWS) < share)
    said = random.random(ROWS) < np.where(truth, 0.8, share / 10)
    proba = np.where(said, random.uniform(0.7, 1, ROWS), random.uniform(0, share / 3, ROWS))
    sums, found = OURS["Sums"](ROWS, ROWS, ROWS, np.r_[proba.sum()], np.r_[proba @ proba]), []
    for _ in range(DRAWS):
        rows = random.choice(ROWS, size, replace=False)
        draw = OURS["Draw"](np.ones(size), (truth - proba)[rows, None], np.arange(size))
        theirs = ppi_mean_ci(truth[rows], proba[rows], np.delete(proba, rows), alpha=0.05)
        found.append([np.ravel(OURS["estimate_shares"](sums, draw)[1:]), np.ravel(theirs)])
    low, high = np.moveaxis(found, 2, 0)
    held = (low <= truth.mean()) & (truth.mean() <= high)
    return zip(held.mean(axis=0), 100 * (high - low).mean(axis=0), strict=True)


print("| True share | Gold labels | freedive | ppi-python |\n|--:|--:|--:|--:|")
for share, size in [(0.3, 200), (0.05, 200), (0.01, 200), (0.3, 20), (0.3, 2_000)]:
    cells = [f"{a:.0%} ({b:.1f})" for a, b in compare(share, size, np.random.default_rng(0))]
    print(f"| {share:.0%} | {size:,} | {' | '.join(cells)} |")
