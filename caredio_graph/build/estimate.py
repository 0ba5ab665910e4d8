"""What a build will cost in a new workspace, worked out from its schedule and its prompts."""

from collections.abc import Sequence

from caredio_graph.build.state import Plan
from caredio_graph.cultures import Culture
from caredio_graph.records import Usage
from caredio_graph.runtime import Run


async def estimate(run: Run, plan: Plan, groups: Sequence[Sequence[Culture]]) -> Usage:
    raise NotImplementedError
