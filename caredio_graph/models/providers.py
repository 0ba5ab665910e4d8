"""From a spec or an object to a model, with the name and identity that records and the journal use."""

import importlib.util
import json
import os
from collections.abc import Sequence
from typing import Any, cast

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from caredio_graph.models import secrets
from caredio_graph.records import ModelError, digest
from caredio_graph.settings import Settings

_LOCAL = "huggingface:"
_ADDRESSES = ("openai_api_base", "azure_endpoint", "anthropic_api_url", "base_url")
_TRANSPORT = ("max_retries", "timeout", "request_timeout", "default_request_timeout", "streaming", "stream")
_CONNECT_SECONDS = 5


def name_of(model: str | BaseChatModel | Embeddings) -> str:
    if isinstance(model, str):
        return model
    names = (getattr(model, key, None) for key in ("model_name", "model", "model_id"))
    name = next((name for name in names if isinstance(name, str) and name), "")
    kind = type(model).__name__
    provider = {
        "LocalChatModel": "huggingface",
        "HuggingFaceEmbeddings": "huggingface",
        "ChatOpenAI": "openai",
        "OpenAIEmbeddings": "openai",
    }.get(kind, kind)
    return f"{provider}:{name}".removesuffix(":")


def address_of(model: object) -> str:
    client = getattr(model, "root_client", None)
    addresses = (getattr(client, "base_url", None), *(getattr(model, key, None) for key in _ADDRESSES))
    return next((str(address) for address in addresses if address), "")


def secrets_of(model: object) -> list[str]:
    return secrets.known(model, address_of(model))


def identity_of(model: BaseChatModel) -> str:
    """A hash of all that changes the model's replies: its name, endpoint and parameters."""
    parameters = {key: value for key, value in model._identifying_params.items() if key not in _TRANSPORT}
    return digest(name_of(model), address_of(model), json.dumps(parameters, sort_keys=True, default=name_of))


def uses_openai_client(model: object) -> bool:
    return any(kind.__module__.startswith("langchain_openai.") for kind in type(model).__mro__)


def _uses_chat_completions(model: object) -> bool:
    """OpenAI's classes also turn to the Responses API unasked, for some models and some settings."""
    return uses_openai_client(model) and not cast(Any, model)._use_responses_api({})


def is_from_ollama(message: BaseMessage) -> bool:
    metadata = message.response_metadata
    return metadata.get("system_fingerprint") == "fp_ollama" or metadata.get("model_provider") == "ollama"


def prompt_tokens(reply: BaseMessage) -> int:
    return int((getattr(reply, "usage_metadata", None) or {}).get("input_tokens", 0))


def may_have_cut_prompt(model: BaseChatModel, reply: BaseMessage) -> bool:
    """Ollama cuts a long prompt, and says nothing. What is left is about its context, or half of it."""
    if not is_from_ollama(reply):
        return False
    lengths = [prompt_tokens(reply) - off for off in (-1, 0, 2, 3)]
    if context := getattr(model, "num_ctx", None):
        return context in lengths or context // 2 in lengths
    return any(length >= 1_000 and not (length % 256 and length % 500) for length in lengths)


def _own_limit_name(model: BaseChatModel) -> str | None:
    """What to call `max_tokens`, for the classes that do not rename it themselves."""
    kind = type(model).__name__
    if kind == "AzureChatOpenAI" and (getattr(model, "openai_api_version", None) or "") >= "2024-09":
        return "max_completion_tokens"  # reasoning models refuse the old name
    return "max_output_tokens" if kind == "ChatGoogleGenerativeAI" else None


def in_dialect(
    model: BaseChatModel, options: dict[str, Any], *, old_limit_name: bool = False
) -> dict[str, Any]:
    """A call's options under the names that the model's class and its server take."""
    kind = type(model).__name__
    body = {}
    if kind == "ChatOpenAI" and old_limit_name and "max_tokens" in options:  # the class renames the option
        body["max_tokens"] = options["max_tokens"]
    if "response_format" in options and _uses_chat_completions(model):
        # Given the option itself, the client raises on a reply that was cut off, whose cost must be counted.
        options = dict(options)
        body["response_format"] = options.pop("response_format")
    if body:
        options = options | {"extra_body": (getattr(model, "extra_body", None) or {}) | body}
    if limit := _own_limit_name(model):
        return {limit if key == "max_tokens" else key: value for key, value in options.items()}
    if kind != "ChatOllama":
        return options
    names = {"max_tokens": "num_predict", "temperature": "temperature", "seed": "seed"}
    own = cast(Any, model)._chat_params([])["options"]  # a call's options replace all of these
    shape = {"format": form["json_schema"]["schema"]} if (form := options.get("response_format")) else {}
    return {"options": own | {names[key]: value for key, value in options.items() if key in names}, **shape}


def _require_local_extra() -> None:
    if not all(
        map(importlib.util.find_spec, ("torch", "transformers", "sentence_transformers", "llguidance"))
    ):
        raise ModelError(
            "Local models need the 'local' extra: pip install 'caredio-graph[local]'. Or name remote ones, "
            "with both --model and --embeddings."
        )


def settings_for(model: object, among: Sequence[object], settings: Settings) -> Settings:
    """`base_url` is the first remote spec's provider's. Another provider's key must not be sent there."""
    remote = [
        spec.partition(":")[0] for spec in among if isinstance(spec, str) and not spec.startswith(_LOCAL)
    ]
    addressed = isinstance(model, str) and model.partition(":")[0] in remote[:1]
    return settings if addressed else settings.model_copy(update={"base_url": None})


async def _forget_password(request: Any) -> None:
    """The client logs each request's address, whose password is by now in a header."""
    if request.url.userinfo:
        request.url = request.url.copy_with(userinfo=b"")


def _options(spec: str, settings: Settings) -> dict[str, Any]:
    if ":" not in spec:
        raise ModelError(f"{spec!r} is not a model spec. Write provider:name, such as {_LOCAL}{spec}.")
    options: dict[str, Any] = {"base_url": settings.base_url} if settings.base_url else {}
    if spec.startswith(("openai:", "azure_openai:", "anthropic:")):
        options |= {"max_retries": 0, "timeout": settings.timeout}  # the gateway retries
    if not spec.startswith(("openai:", "azure_openai:")):
        return options
    from openai import DefaultAsyncHttpxClient, Timeout

    options["timeout"] = Timeout(settings.timeout, connect=_CONNECT_SECONDS)
    if spec.startswith("azure_openai:") and "/openai/v1" in options.get("base_url", ""):
        raise ModelError(
            f"Azure's /openai/v1 address takes OpenAI's own client. Write {spec.removeprefix('azure_')}, "
            "with the key in OPENAI_API_KEY."
        )
    if spec.startswith("azure_openai:") and "/openai" not in options.get("base_url", "/openai"):
        options["azure_endpoint"] = options.pop("base_url")
    if not os.environ.get("OPENAI_PROXY"):
        # The default client closes late when it is collected, which stalls whichever connection has taken
        # over its socket's number. The one made for a proxy does not.
        options["http_async_client"] = DefaultAsyncHttpxClient(event_hooks={"request": [_forget_password]})
    return options


def _unusable(spec: str, error: Exception) -> ModelError:
    hint = (
        " A server that needs no key takes any value of OPENAI_API_KEY."
        if "OPENAI_API_KEY" in str(error)
        else ""
    )
    return ModelError(f"Cannot set up {spec}: {secrets.message_of(error, secrets.known())}{hint}")


def _adopt(model: BaseChatModel) -> BaseChatModel:
    changes: dict[str, Any] = {"disable_streaming": True}
    if getattr(model, "streaming", False):
        changes["streaming"] = False
    if client := getattr(model, "root_async_client", None):  # OpenAI's
        client = client.with_options(max_retries=0)
        changes |= {"root_async_client": client, "async_client": client.chat.completions}
    if type(model).__name__ != "ChatAnthropic":
        return model.model_copy(update=changes)
    copy = model.model_copy(update=changes | {"max_retries": 0})
    for cached in ("_client_params", "_async_client"):
        vars(copy).pop(cached, None)
    return copy


def chat_model(spec: str | BaseChatModel, settings: Settings) -> BaseChatModel:
    """The model, set neither to retry nor to stream: many servers drop log-probabilities from a stream."""
    if not isinstance(spec, str):
        return _adopt(spec)
    if spec.startswith(_LOCAL):
        _require_local_extra()
        from caredio_graph.models.local.chat import LocalChatModel

        return LocalChatModel(model=spec.removeprefix(_LOCAL), full_precision=settings.full_precision)
    from langchain.chat_models import init_chat_model

    options = _options(spec, settings)
    if "http_async_client" in options:
        options["http_socket_options"] = ()  # with a proxy set, they only cause a warning
    try:
        model: BaseChatModel = init_chat_model(spec, disable_streaming=True, **options)
    except Exception as error:
        raise _unusable(spec, error) from None
    return model


def able_to_stream(model: BaseChatModel, given: str | BaseChatModel) -> BaseChatModel:
    """The result of `chat_model`, streaming again as its owner set it up to."""
    own = {} if isinstance(given, str) else dict(given)
    changes = {"disable_streaming": own.get("disable_streaming", False)}
    return model.model_copy(update=changes | ({"streaming": True} if own.get("streaming") else {}))


def _local_embeddings(spec: str) -> Embeddings:
    _require_local_extra()
    from langchain.embeddings import init_embeddings

    from caredio_graph.models.local.hub import cache_first

    name = spec.removeprefix(_LOCAL)
    # Left to its own setting, the default model drops whatever follows a piece's 128th token.
    options = {"processor_kwargs": {"model_max_length": 512}}
    try:
        return cache_first(
            name,
            ("modules.json", "tokenizer_config.json", "tokenizer.json"),
            lambda source: init_embeddings(_LOCAL + source, model_kwargs=options),
            repository=name if "/" in name else f"sentence-transformers/{name}",
        )
    except Exception as error:
        raise _unusable(spec, error) from error


def embedding_model(spec: str | Embeddings, settings: Settings) -> Embeddings:
    if not isinstance(spec, str):
        return spec
    if spec.startswith(_LOCAL):
        return _local_embeddings(spec)
    from langchain.embeddings import init_embeddings

    options = _options(spec, settings)
    if spec.startswith(("openai:", "azure_openai:")):
        options["check_embedding_ctx_length"] = False  # send text, and download no tokenizer
    try:
        return init_embeddings(spec, **options)
    except Exception as error:
        raise _unusable(spec, error) from None
