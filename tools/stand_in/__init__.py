"""An OpenAI-compatible server over simulated cultures, for tests and benchmarks."""

from tools.stand_in.quality import Truth, truth
from tools.stand_in.simulation import Simulation

__all__ = ["Simulation", "Truth", "truth"]
