"""Find sources that repeat one another, so that they can count once."""

import numpy as np

from freedive.models.sources.sample import TINY, Sample

MIN_VOTES = 50  # fewer can be equal by chance
MAX_COMPARED = 128  # near-copies are looked for among this many of the busiest sources
LEVELS = 0.9, 0.8, 0.7, 0.6  # the correlations at which groups are looked for, tightest first


def find_copies(sample: Sample, one_sided: np.ndarray, disagreement: float) -> np.ndarray:
    """Return a group number per source, counting up from 0 in the order of the sources.

    Good sources agree too, so agreement alone proves nothing. A group is taken for near-copies if
    it disagrees within itself less than `disagreement` times as much as independent sources of
    its accuracy would. The sources outside the group tell that accuracy.
    """
    totals = sample.by_source(sample.counts)
    exact = np.arange(len(totals))
    busy = np.flatnonzero(totals >= MIN_VOTES)
    _, first, same = np.unique(_fingerprints(sample)[busy], return_index=True, return_inverse=True)
    exact[busy] = busy[first[same]]
    distinct = busy[np.sort(first)]
    compared = distinct[np.argsort(-totals[distinct], kind="stable")[:MAX_COMPARED]]
    near = _near(_correlations(sample, compared), one_sided[compared], disagreement)
    leaders = np.arange(len(totals))
    leaders[compared] = compared[near]
    _, first, numbers = np.unique(leaders[exact], return_index=True, return_inverse=True)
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
    products, counts = (
        np.zeros((len(sources),) * 2),
        np.zeros((said.max(initial=-1) + 1, len(sources))),
    )
    counts[said, columns] = sample.counts[kept]
    for saying in range(len(counts)):
        among = columns[said == saying]
        products[np.ix_(among, among)] += sample.together(kept[said == saying])
    covariance = products - counts.T @ counts / max(sample.weights.sum(), 1)
    spread = np.sqrt(np.maximum(np.diag(covariance), 1))
    return covariance / np.outer(spread, spread)


def _near(correlations: np.ndarray, one_sided: np.ndarray, disagreement: float) -> np.ndarray:
    """Return, for each source, the first of its near-copies."""
    groups = np.arange(len(correlations))
    closest = (correlations - np.diag(np.diag(correlations))).max(axis=1, initial=0)
    for level in LEVELS:
        if not (linked := np.flatnonzero(closest >= level)).size:
            continue
        proposed = np.arange(len(groups))
        proposed[linked] = linked[_components(correlations[np.ix_(linked, linked)] >= level)]
        # The tightest group goes first, since once merged it is one witness and not several.
        for leader in dict.fromkeys(proposed[linked[np.argsort(-closest[linked], kind="stable")]]):
            inside = proposed == leader
            apart = groups[:, None] != groups
            if not (pairs := apart & np.outer(inside, inside)).any():
                continue
            # Independent sources have corr(a, c) corr(a, d) = corr(a, truth)^2 corr(c, d).
            links = np.where(inside, 0, correlations[inside].mean(axis=0).clip(0))
            links = np.outer(links, links) * apart
            witnessed = (links * correlations).sum()
            explained = (links**2).sum() / witnessed if witnessed > TINY else 1
            agreement = (correlations * pairs)[inside].max(axis=1).mean()
            # Rules that fire on nearly the same rows need no witness: they cannot disagree.
            alike = level == LEVELS[0] and one_sided[inside].all()
            if alike or 1 - agreement < disagreement * (1 - explained):
                groups[inside] = leader
    return groups


def _components(linked: np.ndarray) -> np.ndarray:
    """Return, for each node of a graph, the first node that it is connected to."""
    from scipy.sparse.csgraph import connected_components  # slow to import, and seldom needed

    _, labels = connected_components(linked, directed=False)
    return np.unique(labels, return_index=True)[1][labels]
