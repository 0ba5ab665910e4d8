"""The three terms of the score S, and their sum."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from caredio_graph.records import Grades, Reason, Scores

Vectors = NDArray[np.floating]

CLIP = 0.02
PRIOR = 0.5
TEMPERATURE = 3.0


def information_gain(probability: float) -> float:
    """Δ = log p(c | x, y) − log p(c | x), with a fixed prior."""
    return math.log(min(max(probability, CLIP), 1 - CLIP) / PRIOR)


def representativeness(gain: float) -> float:
    """A pooled gain as a share of the largest gain or loss that the clipping allows: -1 to 1."""
    return gain / abs(information_gain(1 if gain > 0 else 0))


def _entropy(p: float) -> float:
    return -sum(q * math.log2(q) for q in (p, 1 - p) if q > 0)


def distinctiveness(share: float, contrasts: Sequence[float]) -> float:
    """Γ: the signed Jensen–Shannon distance, in bits, from the contrast with the highest share."""
    rival = max(contrasts)
    divergence = _entropy((share + rival) / 2) - (_entropy(share) + _entropy(rival)) / 2
    return math.copysign(math.sqrt(max(divergence, 0.0)), share - rival)


def diversity(nearest: float) -> float:
    """One minus the highest cosine similarity to an exemplar, kept within 0 and 1."""
    return min(max(1 - nearest, 0.0), 1.0)


def worth(grades: Grades) -> float:
    """1 for top grades. Cultures differ most in trivia and in staged cases, which Γ alone would favour."""
    return math.prod(1 - ((5 - grade) / 4) ** 2 for grade in (grades.natural, grades.values))


def combine(
    delta: float | None,
    gamma: float | None,
    novelty: float,
    weights: Sequence[float],
    grades: Grades | None = None,
) -> Scores:
    """S = (λ1·Δ + λ2·Γ + λ3·diversity) · worth. The weights sum to 1, and a missing term leaves no total."""
    total = None
    if delta is not None and gamma is not None:
        total = (weights[0] * delta + weights[1] * gamma + weights[2] * novelty) / sum(weights)
        if grades and total > 0:  # or a low grade would lift a total that is under 0
            total *= worth(grades)
    return Scores(representativeness=delta, distinctiveness=gamma, diversity=novelty, total=total)


def shortfall(scores: Scores, least_gamma: float = 0, *, is_reply: bool = False) -> Reason | None:
    """Why a claim with these scores is never delivered, or None if it may be.

    An assistant's reply that would suit the neighbours too is still right, so its Γ only ranks it.
    """
    if not is_reply and scores.distinctiveness is not None and scores.distinctiveness <= least_gamma:
        return Reason.NOT_DISTINCTIVE
    if scores.representativeness is not None and scores.representativeness <= 0:
        return Reason.NOT_REPRESENTATIVE
    return Reason.NOT_JUDGED if scores.total is None else None


def merit(scores: Scores, flaw: str | None) -> tuple[bool, float]:
    """A sort key that puts any pair without a flaw above any with one, and then goes by S."""
    return flaw is None, -math.inf if scores.total is None else scores.total


def softmax(logits: ArrayLike) -> list[float]:
    values = np.asarray(logits, dtype=float)
    weights = np.exp(values - values.max())
    return [float(weight) for weight in weights / weights.sum()]


def tempered(probabilities: Sequence[float]) -> list[float]:
    """Soften a tuned model's token probabilities, which sit so near 0 and 1 that most answers would tie."""
    return softmax(np.log(probabilities) / TEMPERATURE)


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1, so that a dot product is a cosine."""
    result: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return result
