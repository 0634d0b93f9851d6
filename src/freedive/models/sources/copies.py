"""Find sources that repeat one another, so that they can count once."""

import numpy as np

from freedive.models.sources.sample import TINY, Sample

MIN_VOTES = 50  # fewer can be equal by chance
MAX_COMPARED = 128  # near-copies are looked for among this many of the busiest sources
DISAGREEMENT = 0.25  # the most, as a share of what independent errors would give
LEVELS = (0.9, 0.8, 0.7)  # correlations at which groups are proposed, tightest first


def find_copies(sample: Sample, one_sided: np.ndarray) -> np.ndarray:
    """Return a group number for each source, counting up from 0 in the order of the sources.

    Good sources agree too, so agreement alone proves nothing. A group is taken for near-copies if
    it agrees far more than its accuracy explains, as judged by the sources outside it.
    """
    totals = sample.by_source(sample.counts)
    groups = np.arange(len(totals))
    busy = np.flatnonzero(totals >= MIN_VOTES)
    _, first, same = np.unique(_fingerprints(sample)[busy], return_index=True, return_inverse=True)
    groups[busy] = busy[first[same]]
    distinct = busy[np.sort(first)]
    compared = distinct[np.argsort(-totals[distinct], kind="stable")[:MAX_COMPARED]]
    if len(compared) > 1:
        leaders = np.arange(len(totals))
        leaders[compared] = compared[_near(_correlations(sample, compared), one_sided[compared])]
        groups = leaders[groups]
    _, first, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[numbers]


def _fingerprints(sample: Sample) -> np.ndarray:
    """Return a number for each source, which is equal for sources with equal votes."""
    outcomes, random = sample.votes.outcomes, np.random.default_rng(0)
    # Sums of whole numbers are exact, so they do not depend on the order of a source's outcomes.
    sums = sample.transposed @ random.integers(2**32, size=len(sample.votes)).astype(float)
    keys = random.integers(2**64, size=(outcomes.cardinality, 2), dtype=np.uint64)
    return outcomes.per_source(sums.astype(np.uint64) * keys[outcomes.label, 1 * outcomes.negated])


def _correlations(sample: Sample, sources: np.ndarray) -> np.ndarray:
    """Correlate the sources' votes, each written as one indicator per thing that can be said."""
    outcomes = sample.votes.outcomes
    place = np.full(outcomes.n_sources, -1)
    place[sources] = np.arange(len(sources))
    kept = np.flatnonzero(place[outcomes.source] >= 0)
    columns = place[outcomes.source[kept]]
    said = np.unique(2 * outcomes.label[kept] + outcomes.negated[kept], return_inverse=True)[1]
    products, counts = np.zeros((len(sources),) * 2), np.zeros((said.max() + 1, len(sources)))
    counts[said, columns] = sample.counts[kept]
    for saying in range(len(counts)):
        among = columns[said == saying]
        products[np.ix_(among, among)] += sample.together(kept[said == saying])
    covariance = products - counts.T @ counts / sample.weights.sum()
    spread = np.sqrt(np.maximum(np.diag(covariance), 1))
    return covariance / np.outer(spread, spread)


def _near(correlations: np.ndarray, one_sided: np.ndarray) -> np.ndarray:
    """Return, for each source, the first of its near-copies."""
    groups = np.arange(len(correlations))
    np.fill_diagonal(correlations, 1)
    for level in LEVELS:
        proposed = _components(correlations >= level)
        for leader in np.flatnonzero(np.bincount(proposed) > 1):
            inside = proposed == leader
            apart = groups[:, None] != groups
            if not (pairs := apart & np.outer(inside, inside)).any():
                continue
            # Independent sources have corr(a, c) corr(a, d) = corr(a, truth)^2 corr(c, d).
            links = np.where(inside, 0, correlations[inside].mean(axis=0).clip(0))
            links = np.outer(links, links) * apart
            witnessed = (links * correlations).sum()
            explained = (links**2).sum() / witnessed if witnessed > TINY else 1
            closest = (correlations * pairs)[inside].max(axis=1).mean()
            repeats = 1 - closest < DISAGREEMENT * (1 - explained)
            # Rules that fire on nearly the same rows need no witness: they cannot disagree.
            if repeats or (level == LEVELS[0] and one_sided[inside].all()):
                groups[inside] = leader
    return groups


def _components(linked: np.ndarray) -> np.ndarray:
    """Return, for each node of a graph with self-loops, the first node that it is connected to."""
    first = np.arange(len(linked))
    while not np.array_equal(first, lowest := np.where(linked, first, len(first)).min(axis=1)):
        first = lowest
    return first
