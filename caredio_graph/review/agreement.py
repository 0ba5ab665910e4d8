"""How well the panel agreed with the reviewers."""

import math
from collections import Counter
from collections.abc import Sequence

from caredio_graph.records import Sample
from caredio_graph.review.state import Agreement, Correlation
from caredio_graph.scoring.statistics import auc

# Fieller, Hartley and Pearson's variance of Fisher's z for a rank correlation, times n - 3.
_VARIANCE = 1.06


def correlation(pairs: Sequence[tuple[float | None, int | None]]) -> Correlation:
    from scipy.stats import spearmanr

    given = [(score, rating) for score, rating in pairs if score is not None and rating is not None]
    if len(given) < 4 or any(len(set(column)) == 1 for column in zip(*given, strict=True)):
        return Correlation(n=len(given))
    value = float(spearmanr(given).statistic)
    z, margin = math.atanh(max(min(value, 0.999), -0.999)), 1.96 * math.sqrt(_VARIANCE / (len(given) - 3))
    low, high = min(math.tanh(z - margin), value), max(math.tanh(z + margin), value)
    return Correlation(n=len(given), value=value, interval=(low, high))


def agreement(samples: Sequence[Sample]) -> Agreement | None:
    """Ratings are of the sample as it was built, as the scores are."""
    reviews = [(sample.scores, sample.review) for sample in samples if sample.review]
    if not reviews:
        return None
    counts = Counter(review.verdict for _, review in reviews)
    deltas = [(s.representativeness, r.verdict) for s, r in reviews if s.representativeness is not None]
    good, bad = [d for d, v in deltas if v == "accept"], [d for d, v in deltas if v != "accept"]
    return Agreement(
        accepted=counts["accept"],
        edited=counts["edit"],
        rejected=counts["reject"],
        auc=auc(good, bad) if good and bad else None,
        consensus=correlation([(s.representativeness, r.consensus) for s, r in reviews]),
        salience=correlation([(s.distinctiveness, r.salience) for s, r in reviews]),
    )
