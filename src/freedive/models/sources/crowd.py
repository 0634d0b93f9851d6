"""An estimator for workers, who can name any class and do not choose their rows."""

import numpy as np

from freedive.models.sources.sample import TINY, Logits, Sample, normalised, softmax

ROUNDS = 8
ANCHOR = 0.15  # the share of a row's class that stays with the vote count
SKILL_VOTES = 10.0  # pull a worker's error rate toward the crowd's
CONFUSION_VOTES = 16.0  # pull a worker's confusions toward the crowd's, at that error rate
POOL_VOTES = 30.0  # the most that one worker counts in the crowd's confusions
BALANCE = 0.85  # the weight of the log balance in the result
LONE = 0.1  # the weight of a row with one worker, whose vote only confirms itself
RULE_PRECISION = 0.75  # expected of a rule that shares no row with a worker


def fit_crowd(
    sample: Sample, shares: np.ndarray, one_sided: np.ndarray, balance: np.ndarray | None
) -> Logits:
    """Fit Dawid and Skene's model, with each worker's confusions shrunk toward the crowd's."""
    outcomes = sample.votes.outcomes
    totals = sample.by_source(sample.counts)[outcomes.source]
    # A short run of one answer is chance. A long one is a rule, or a worker who is not looking.
    worker = np.where(one_sided[outcomes.source], POOL_VOTES / (POOL_VOTES + totals), 1)
    worker[outcomes.negated] = 0
    voice = shares * worker
    tallies = sample.by_row(sample.allowed * voice)
    heard = np.clip(tallies.sum(axis=0) - 1 + LONE, 0, 1)
    masses = sample.masses(normalised(tallies**2)) * heard
    joint = majority = sample.by_outcome(masses)
    for done in range(ROUNDS + 1):
        classes = normalised(masses.sum(axis=1) + 1) if balance is None else balance
        evidence = np.log(_confusions(sample, joint + ANCHOR * (majority - joint), worker)) * voice
        if done == ROUNDS:
            break
        proba = softmax(sample.by_row(evidence) + np.log(classes)[:, None])
        before, masses = masses, sample.masses(proba) * heard
        joint = sample.by_outcome(masses)
        if np.abs(masses - before).sum() < 1e-3 * masses.sum():
            break
    # Measured against the workers' own consensus, shared errors partly pass for the truth. So
    # besides each worker's own discount, all get the typical one.
    redundancy = np.log(_redundancy(sample, masses, joint, voice))
    evidence /= np.exp(redundancy + redundancy @ normalised(voice * sample.counts))
    # What a rule says is in where it fires: on rows of which classes, by the workers' account?
    prior = RULE_PRECISION * normalised(sample.allowed * classes[:, None])
    prior += (1 - RULE_PRECISION) * classes[:, None]
    fired_on = normalised(joint + SKILL_VOTES * prior)
    evidence += np.log(fired_on / classes[:, None]) * (shares * (1 - worker))
    return Logits(evidence, BALANCE * np.log(classes), np.log(classes))


def _confusions(sample: Sample, joint: np.ndarray, worker: np.ndarray) -> np.ndarray:
    """Return the probability of each outcome given each class, when its source votes."""
    outcomes, cardinality = sample.votes.outcomes, len(joint)
    source, label = outcomes.source, outcomes.label
    seen, own = sample.by_source(joint), (label, np.arange(len(label)))
    totals = seen.sum(axis=0)
    influence = worker / (1 + totals / POOL_VOTES)[source]
    pool = np.array([np.bincount(label, row * influence, cardinality) for row in joint])
    pool = normalised(pool.T + 0.5 + np.eye(cardinality)).T
    error = 1 - np.diag(pool)
    usual = SKILL_VOTES * error @ normalised(seen.sum(axis=1) + 1)
    wrong = totals - sample.by_source(joint[own])
    clumsiness = (wrong + usual) / (error @ seen + usual)
    errors = np.outer(error, clumsiness).clip(0.005, 0.97)
    # In place, since with many classes these are the fit's largest arrays.
    confusions = (CONFUSION_VOTES * errors).take(source, axis=1)
    confusions *= (pool / error[:, None]).take(label, axis=1)
    confusions[own] = CONFUSION_VOTES * (1 - errors[label, source])
    confusions += joint
    confusions /= (seen + CONFUSION_VOTES).take(source, axis=1)
    return confusions


def _redundancy(
    sample: Sample, masses: np.ndarray, joint: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Return, for each outcome, how many votes on its rows make the same errors, itself included.

    This is the design effect: the sum of the source's errors' covariances over their variance.
    """
    source = sample.votes.outcomes.source
    recall = sample.by_source(joint * sample.allowed) / (sample.by_source(joint) + TINY)
    surprise = sample.allowed - recall[:, source]
    together = surprise * sample.by_outcome(masses * sample.by_row(surprise * shares))
    covariance = sample.by_source(together.sum(axis=0))
    variance = sample.by_source((joint * surprise**2).sum(axis=0))
    return np.maximum((covariance + 2) / (variance + 2), 1)[source]
