"""Which candidate is best, and when the loop has converged."""

from collections.abc import Sequence

from caredio_graph.records import Candidate, Reason, Round
from caredio_graph.scoring.objective import merit, shortfall


def flaw(candidate: Candidate) -> str | None:
    """Why a candidate cannot be delivered, as far as is known."""
    return candidate.rejected or shortfall(candidate.scores, is_reply=candidate.is_reply)


def standing(candidate: Candidate) -> tuple[bool, float]:
    return merit(candidate.scores, flaw(candidate))


def ranked(rounds: Sequence[Round]) -> list[tuple[int, Candidate]]:
    """The scored candidates of all rounds, each with its round's index: best first, and earlier on a tie."""
    scored = [(i, c) for i, each in enumerate(rounds) for c in each.candidates if c.scores.total is not None]
    return sorted(scored, key=lambda entry: standing(entry[1]), reverse=True)


def leader(rounds: Sequence[Round]) -> Candidate | None:
    """The best candidate or, where none has had a vote, the most distinctive."""
    if order := ranked(rounds):
        return order[0][1]
    placed = [c for each in rounds for c in each.candidates if c.scores.distinctiveness is not None]
    return max(placed, key=lambda candidate: candidate.scores.distinctiveness or 0, default=None)


def best(rounds: Sequence[Round]) -> tuple[int, Candidate] | None:
    """The best candidate that may be delivered, with its round's index."""
    return next((entry for entry in ranked(rounds) if not flaw(entry[1])), None)


def why_nothing(rounds: Sequence[Round]) -> str:
    """The reason that a question without a deliverable candidate is given."""
    loser = leader(rounds) or next((c for each in rounds for c in each.candidates), None)
    return str((loser and flaw(loser)) or Reason.NO_ANSWER)


def promise(rounds: Sequence[Round]) -> float:
    """A question's best S so far. One with nothing to deliver comes after, by its best Γ."""
    if (first := leader(rounds)) is None:
        return -1
    if flaw(first):
        return (first.scores.distinctiveness or 0) / 10 - 0.1  # at most 0, since Γ is at most 1
    return first.scores.total or 0


def converged(rounds: Sequence[Round], tolerance: float) -> bool:
    """Whether the last round gained less than the tolerance. With nothing deliverable yet, it has not."""
    before, now = ranked(rounds[:-1]), ranked(rounds)
    if not before or flaw(before[0][1]):
        return False
    return standing(now[0][1])[1] - standing(before[0][1])[1] < tolerance
