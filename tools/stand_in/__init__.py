"""An OpenAI-compatible server whose replies have a real model's form and size, for tests and benchmarks."""

from tools.stand_in.simulation import Simulation

__all__ = ["Simulation"]
