"""The writer for a small model, which is asked one short thing a call."""

from caredio_graph.optimize.knowledge_writer import KnowledgeWriter


class SmallWriter(KnowledgeWriter):
    pass
