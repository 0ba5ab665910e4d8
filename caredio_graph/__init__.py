"""Representative and distinctive cultural data, built with CAReDiO on LangGraph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from caredio_graph.build.graph import create_builder as create_builder
    from caredio_graph.curate.graph import create_curator as create_curator
    from caredio_graph.evaluate import create_checker as create_checker
    from caredio_graph.evaluate import create_comparer as create_comparer
    from caredio_graph.evaluate import create_evaluator as create_evaluator
    from caredio_graph.integrations.chat import create_chat as create_chat
    from caredio_graph.integrations.middleware import CultureMiddleware as CultureMiddleware
    from caredio_graph.integrations.retrieval import CultureExampleSelector as CultureExampleSelector
    from caredio_graph.integrations.retrieval import CultureRetriever as CultureRetriever
    from caredio_graph.integrations.store import CultureStore as CultureStore
    from caredio_graph.integrations.tools import create_tools as create_tools
    from caredio_graph.judges.shares import ShareAssessor as ShareAssessor
    from caredio_graph.models.prompts import Prompt as Prompt
    from caredio_graph.optimize.graph import create_optimizer as create_optimizer
    from caredio_graph.optimize.knowledge_writer import KnowledgeWriter as KnowledgeWriter
    from caredio_graph.records import CaredioError as CaredioError
    from caredio_graph.records import Sample as Sample
    from caredio_graph.report.page import write_report as write_report
    from caredio_graph.review.graph import create_reviewer as create_reviewer
    from caredio_graph.score.graph import create_scorer as create_scorer
    from caredio_graph.settings import Context as Context
    from caredio_graph.settings import Settings as Settings
    from caredio_graph.train import export_dataset as export_dataset
    from caredio_graph.train import train_adapter as train_adapter

# Each name is imported on first use, which keeps `import caredio_graph` and `caredio --help` quick.
_MODULES = {
    "CaredioError": "records",
    "Context": "settings",
    "CultureExampleSelector": "integrations.retrieval",
    "CultureMiddleware": "integrations.middleware",
    "CultureRetriever": "integrations.retrieval",
    "CultureStore": "integrations.store",
    "KnowledgeWriter": "optimize.knowledge_writer",
    "Prompt": "models.prompts",
    "Sample": "records",
    "Settings": "settings",
    "ShareAssessor": "judges.shares",
    "create_builder": "build.graph",
    "create_chat": "integrations.chat",
    "create_checker": "evaluate",
    "create_comparer": "evaluate",
    "create_curator": "curate.graph",
    "create_evaluator": "evaluate",
    "create_optimizer": "optimize.graph",
    "create_reviewer": "review.graph",
    "create_scorer": "score.graph",
    "create_tools": "integrations.tools",
    "export_dataset": "train",
    "train_adapter": "train",
    "write_report": "report.page",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
