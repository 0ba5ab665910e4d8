"""Representative and distinctive cultural data, built with CAReDiO on LangGraph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from caredio_graph.build.graph import create_builder as create_builder
    from caredio_graph.models.prompts import Prompt as Prompt
    from caredio_graph.optimize.graph import create_optimizer as create_optimizer
    from caredio_graph.records import CaredioError as CaredioError
    from caredio_graph.records import Sample as Sample
    from caredio_graph.score.graph import create_scorer as create_scorer
    from caredio_graph.settings import Context as Context
    from caredio_graph.settings import Settings as Settings

# Each name is imported on first use, which keeps `import caredio_graph` and `caredio --help` quick.
_MODULES = {
    "CaredioError": "records",
    "Context": "settings",
    "Prompt": "models.prompts",
    "Sample": "records",
    "Settings": "settings",
    "create_builder": "build.graph",
    "create_optimizer": "optimize.graph",
    "create_scorer": "score.graph",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
