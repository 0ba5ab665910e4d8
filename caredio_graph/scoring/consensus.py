"""Cultural Consensus Theory: how much each member counts, and whether they are split.

Votes come as one row per answer and one column per member, with NaN for an abstention.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

_MIN_COMPETENCE = 0.05


def agreement(votes: Matrix) -> Matrix:
    """The members' correlations. A member who always says the same agrees with nobody."""
    known = np.ma.masked_invalid(votes)
    centred = np.ma.filled(known - known.mean(axis=0), 0.0)
    lengths = np.linalg.norm(centred, axis=0)
    standard = centred / np.where(lengths > 1e-9, lengths, np.inf)
    result: Matrix = standard.T @ standard
    np.fill_diagonal(result, 1.0)
    return result


def competence(votes: Matrix) -> list[float]:
    """Each member's loading on the first factor of the agreement, by principal-axis factoring."""
    reduced = agreement(votes)
    loadings = (np.abs(reduced).sum(axis=0) > 1 + 1e-9).astype(float)
    for _ in range(100):
        np.fill_diagonal(reduced, np.minimum(loadings**2, 1))
        values, vectors = np.linalg.eigh(reduced)
        loadings = vectors[:, -1] * math.sqrt(max(values[-1], 0))
    return [float(value) for value in np.clip(loadings * np.sign(loadings.sum()), _MIN_COMPETENCE, 1)]


def effective_size(votes: Matrix) -> float:
    """How many independent members the panel is worth: n² over the sum of all correlations."""
    members = votes.shape[1]
    return float(members**2) / max(float(agreement(votes).sum()), members)


def shares(competences: Sequence[float], judges: Sequence[int]) -> list[float]:
    """Weights that sum to 1: by competence within each judge model, and equal between the models."""
    members = list(zip(competences, judges, strict=True))
    totals = {judge: sum(c for c, j in members if j == judge) for judge in judges}
    return [c / totals[judge] / len(totals) for c, judge in members]


def dissent(probabilities: Sequence[float], weights: Sequence[float]) -> float:
    """The weight of the smaller camp: those clearly for an answer, or those clearly against it."""
    votes = list(zip(probabilities, weights, strict=True))
    return min(sum(w for p, w in votes if p >= 0.7), sum(w for p, w in votes if p <= 0.3))


def is_split(probabilities: Sequence[float], weights: Sequence[float]) -> bool:
    """Whether each camp has a quarter of the panel's weight."""
    return dissent(probabilities, weights) > 0.25 - 1e-9
