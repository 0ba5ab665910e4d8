import pytest
from langchain_core.messages import AIMessage
from langchain_openai import AzureChatOpenAI, ChatOpenAI

from caredio_graph import Settings, create_scorer
from caredio_graph.models import failures, providers
from caredio_graph.models.lists import Entry
from caredio_graph.models.providers import settings_for

REQUEST = {
    "culture": "Japan",
    "contrasts": ["China"],
    "pairs": [{"question": "Tea?", "answer": "We usually bring the tea that they like."}],
}


def test_an_address_is_for_one_provider_only(clean_environment):
    settings = Settings.read(base_url="http://127.0.0.1:1/v1")
    specs = ["huggingface:local", "openai:served", "anthropic:hosted", "openai:embedder"]
    addressed = [spec for spec in specs if settings_for(spec, specs, settings).base_url]
    assert addressed == ["openai:served", "openai:embedder"]


def test_the_journal_goes_by_the_address_and_not_by_the_time_allowed(remote):
    changes = ({}, {"timeout": 7}, {"base_url": f"{remote['base_url']}/other"})
    same, quicker, moved = (
        providers.identity_of(providers.chat_model(remote["model"], Settings.read(**remote | change)))
        for change in changes
    )
    assert same == quicker != moved


def test_a_vote_that_opens_a_cut_off_reply_counts(scripted, offline):
    def votes(name, reply):
        model = scripted(name, unknown="Yes", vote=reply, origin="A")
        [pair] = create_scorer(model, **offline, small_model=True).invoke(REQUEST)["scored"]
        return {vote.probability for vote in pair.votes}

    cut_off = AIMessage("4\n\nThis answer describes a", response_metadata={"stop_reason": "max_tokens"})
    assert votes("cut off", cut_off) == votes("whole", "4") != {None}


def test_a_model_that_only_closes_its_think_tag_is_known_to_reason(scripted, offline):
    opening = AIMessage("Okay, so the user asks", response_metadata={"finish_reason": "length"})
    model = scripted(
        unknown=[opening, "Okay, so the user asks.</think>Yes"],
        vote="Perhaps 2.</think>5",
        origin="Hm.</think>A",
    )
    [pair] = create_scorer(model, **offline, small_model=True).invoke(REQUEST)["scored"]
    assert {vote.probability for vote in pair.votes} == {0.95}


def test_a_discarded_models_client_does_not_close_itself_late(remote):
    settings = Settings.read(**remote)
    chat = providers.chat_model(remote["model"], settings).root_async_client
    embeddings = providers.embedding_model(remote["embeddings"], settings).async_client._client
    assert not any(hasattr(each._client, "__del__") for each in (chat, embeddings))


@pytest.mark.parametrize(
    ("kind", "own", "responses"),
    [
        (ChatOpenAI, {}, False),
        (ChatOpenAI, {"use_responses_api": True}, True),
        (ChatOpenAI, {"reasoning": {"effort": "low"}}, True),
        (ChatOpenAI, {"model": "any-codex"}, True),
        (AzureChatOpenAI, {"api_version": "2024-10-21"}, False),
        (AzureChatOpenAI, {"api_version": "2025-03-01-preview", "use_responses_api": True}, True),
    ],
)
def test_each_of_openais_apis_gets_the_schema_where_it_reads_it(remote, kind, own, responses):
    address = {"base_url" if kind is ChatOpenAI else "azure_endpoint": remote["base_url"]}
    model, form = kind(**{"model": "any"} | own | address, extra_body={"mine": 1}), Entry.response_format()
    options = providers.in_dialect(model, {"max_tokens": 7, "response_format": form})
    payload = model._get_request_payload("Hello", **options)
    assert "response_format" not in payload, "or the client raises on a reply that is cut off"
    assert payload["extra_body"] == {"mine": 1} | ({} if responses else {"response_format": form})
    assert payload.get("text") == (
        {"format": {"type": "json_schema", **form["json_schema"]}} if responses else None
    )


def test_gemini_gets_its_own_name_for_the_limit():
    model, form = type("ChatGoogleGenerativeAI", (), {})(), Entry.response_format()
    options = providers.in_dialect(model, {"max_tokens": 7, "response_format": form})
    assert options == {"max_output_tokens": 7, "response_format": form}


def test_a_refusal_is_known_by_the_status_of_its_cause():
    error = Exception("Error calling model")
    assert not failures.refuses_an_option(error)
    error.__cause__ = type("ClientError", (Exception,), {"code": 400})()
    assert failures.refuses_an_option(error)
