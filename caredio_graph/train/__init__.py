"""Exporting datasets, and fine-tuning on them. Only training needs the `train` extra."""

from caredio_graph.train.exporting import export_dataset
from caredio_graph.train.training import train_adapter

__all__ = ["export_dataset", "train_adapter"]
