"""The server, through OpenAI's own client."""

import subprocess
import sys
from pathlib import Path

import openai
import pytest

STORY = {"model": "any-name", "messages": [{"role": "user", "content": "Tell a story in 40 words."}]}
CHOICE = {"model": "any-name", "messages": [{"role": "user", "content": "Is tea hot? Reply Yes or No."}]}


@pytest.fixture
def client(remote):
    with openai.OpenAI(base_url=remote["base_url"], max_retries=0) as client:
        yield client


def texts(client, **options):
    return [choice.message.content for choice in client.chat.completions.create(**STORY, **options).choices]


def test_a_reply_depends_on_its_request_alone(client):
    [first], [other], [again] = (texts(client, seed=seed) for seed in (1, 2, 1))
    assert first == again != other
    assert 30 <= len(first.split()) <= 45
    assert len(set(texts(client, n=3))) == 3
    assert texts(client, seed=1, temperature=0) == texts(client, seed=2, temperature=0)


@pytest.mark.parametrize("cap", ["max_tokens", "max_completion_tokens"])
def test_a_token_cap_cuts_a_reply_off(client, cap):
    whole, cut = (client.chat.completions.create(**STORY, **{cap: tokens}) for tokens in (500, 5))
    assert (whole.choices[0].finish_reason, cut.choices[0].finish_reason) == ("stop", "length")
    assert whole.choices[0].message.content.startswith(cut.choices[0].message.content)
    assert cut.usage.completion_tokens == 5


def test_a_stream_adds_up_to_the_whole_reply(client):
    whole = client.chat.completions.create(**STORY)
    *chunks, last = client.chat.completions.create(
        **STORY, stream=True, stream_options={"include_usage": True}
    )
    assert (
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole.choices[0].message.content
    )
    assert (chunks[-1].choices[0].finish_reason, last.usage) == ("stop", whole.usage)


def test_a_models_name_decides_what_it_does_with_log_probabilities(client):
    def first(model):
        return client.chat.completions.create(
            **CHOICE | {"model": model}, logprobs=True, top_logprobs=5
        ).choices[0]

    given = first("any-name")
    top = given.logprobs.content[0].top_logprobs
    assert top[0].token == given.message.content
    assert {entry.token for entry in top} == {"Yes", "No"}
    assert first("x-ignores-logprobs").logprobs is None
    with pytest.raises(openai.BadRequestError, match="logprobs"):
        first("x-no-logprobs")


def test_embeddings_are_the_same_in_every_form(client):
    [packed] = client.embeddings.create(model="any-name", input="green tea").data
    listed = client.embeddings.create(
        model="any-name", input=["rice", "green tea"], encoding_format="float"
    ).data
    assert listed[0].embedding != packed.embedding == pytest.approx(listed[1].embedding)
    assert len(client.embeddings.create(model="any-name", input="tea", dimensions=8).data[0].embedding) == 8


def test_a_malformed_request_is_refused(client):
    with pytest.raises(openai.BadRequestError, match="messages"):
        client.chat.completions.create(model="any-name", messages=[])


def test_stats_count_what_was_served_until_reset(client, stand_in):
    usage = client.chat.completions.create(**STORY).usage
    client.embeddings.create(model="any-name", input="green tea")
    chat = {"calls": 1, "prompt_tokens": usage.prompt_tokens, "reply_tokens": usage.completion_tokens}
    others = {"embedding_calls": 1, "embedding_tokens": 2, "peak_at_once": 1}
    stats = stand_in.stats()
    assert 0 < stats.pop("busy_seconds") <= stats.pop("span_seconds")
    assert stats == {**chat, **others, "kinds": {"unknown": chat}}
    stand_in.reset()
    assert not any(stand_in.stats().values())


def test_the_command_prints_its_address_and_replies_as_any_other_copy_does(client):
    command = [sys.executable, "-m", "tools.stand_in", "--port", "0", "--time-scale", "0"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with openai.OpenAI(base_url=url) as other:
                assert texts(other) == texts(client)
                assert "stand-in" in [model.id for model in other.models.list()]
        finally:
            server.terminate()
