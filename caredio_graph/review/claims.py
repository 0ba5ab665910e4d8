"""A claim's shares, in words for a reviewer."""

from caredio_graph.records import Claim

SHARES = "shares (a model's estimates)"


def shares_of(claim: Claim) -> str:
    """Empty if the judge stated none."""
    return ", ".join(f"{culture} {share:.0f}%" for culture, share in claim.shares.items())
