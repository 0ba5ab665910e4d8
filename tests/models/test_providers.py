from langchain_core.messages import AIMessage

from caredio_graph import Settings, create_scorer
from caredio_graph.models import providers
from caredio_graph.models.providers import settings_for

REQUEST = {
    "culture": "Japan",
    "contrasts": ["China"],
    "pairs": [{"question": "Tea?", "answer": "We bring tea."}],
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
    reply = AIMessage("4\n\nThis answer describes a", response_metadata={"stop_reason": "max_tokens"})
    model = scripted(unknown="Yes", vote=reply, stated_origin="A=50 B=50")
    [pair] = create_scorer(model, **offline).invoke(REQUEST)["scored"]
    assert {vote.probability for vote in pair.votes} == {0.75}


def test_a_model_that_only_closes_its_think_tag_is_known_to_reason(scripted, offline):
    opening = AIMessage("Okay, so the user asks", response_metadata={"finish_reason": "length"})
    model = scripted(
        unknown=[opening, "Okay, so the user asks.</think>Yes"],
        vote="Perhaps 2.</think>5",
        stated_origin="Hm.</think>A=50 B=50",
    )
    [pair] = create_scorer(model, **offline).invoke(REQUEST)["scored"]
    assert {vote.probability for vote in pair.votes} == {0.95}


def test_a_discarded_models_client_does_not_close_itself_late(remote):
    settings = Settings.read(**remote)
    chat = providers.chat_model(remote["model"], settings).root_async_client
    embeddings = providers.embedding_model(remote["embeddings"], settings).async_client._client
    assert not any(hasattr(each._client, "__del__") for each in (chat, embeddings))
