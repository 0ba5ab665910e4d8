"""The local model, on a real model small enough to test the plumbing."""

import asyncio
import json
import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from llguidance import LLMatcher, LLParserLimits
from transformers import AutoModelForCausalLM, AutoTokenizer, MistralConfig, MistralForCausalLM

from caredio_graph import CaredioError, create_scorer
from caredio_graph.models.local import attention, int8, schema
from caredio_graph.models.local.chat import LocalChatModel
from caredio_graph.models.local.engine import Engine, Job
from caredio_graph.models.local.prefixes import PrefixTree
from caredio_graph.records import InputError
from tests.models import tiny

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOTE = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": 20}
PROMPTS = [
    "Is rice eaten in Japan? Reply Yes or No.",
    "Is rice eaten in Japan for breakfast, lunch and dinner on most days? Reply Yes or No.",
    "Name a colour.",
    "Is rice eaten in Japan? Reply Yes or No.",
    "Count on from here: " + ", ".join(map(str, range(150))),
]
DISH = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 8},
        "料理": {"enum": ["寿司", "كسكس 👋🏽"]},
        "sizes": {"type": "array", "items": {"enum": [1, 2]}, "minItems": 2, "maxItems": 2},
    },
    "required": ["name", "料理", "sizes"],
    "additionalProperties": False,
}


def fitting(shape):
    body = {"name": "reply", "schema": shape, "strict": True}
    return {"response_format": {"type": "json_schema", "json_schema": body}}


def assert_dish(reply):
    dish = json.loads(reply.text)
    assert list(dish) == DISH["required"] and len(dish["name"]) <= 8
    assert reply.text.startswith('{"name": "')
    assert reply.text.endswith(f'", "料理": "{dish["料理"]}", "sizes": {dish["sizes"]}}}')
    assert reply.response_metadata["finish_reason"] == "stop"


def top(message):
    entries = message.response_metadata["logprobs"]["content"][0]["top_logprobs"]
    return {entry["token"]: math.exp(entry["logprob"]) for entry in entries}


@pytest.fixture(scope="module")
def plain():
    """Transformers by itself, one request at a time."""
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)

    def run(prompt, tokens):
        turns = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        out = model.generate(
            **inputs, max_new_tokens=tokens, do_sample=False, output_logits=True, return_dict_in_generate=True
        )
        chances, ids = out.logits[0][0].softmax(-1).topk(3)
        text = tokenizer.decode(out.sequences[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return text, {tokenizer.decode([i]): p for i, p in zip(ids.tolist(), chances.tolist(), strict=True)}

    return run


async def test_batched_scoring_agrees_with_single_scoring(plain):
    replies = await LocalChatModel(model=NAME, full_precision=True).abatch(PROMPTS, **VOTE)
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        _, expected = plain(prompt, 1)
        assert {token: top(reply)[token] for token in expected} == pytest.approx(expected, abs=1e-3)
    assert sum(reply.usage_metadata["input_token_details"]["cache_read"] for reply in replies) > 100


async def test_batched_writing_agrees_with_single_writing(plain):
    model = LocalChatModel(model=NAME, full_precision=True, temperature=0)
    jobs = list(zip(PROMPTS[:3], (12, 5, 9), strict=True))
    replies = await asyncio.gather(*(model.ainvoke(prompt, max_tokens=tokens) for prompt, tokens in jobs))
    assert [reply.text for reply in replies] == [plain(prompt, tokens)[0] for prompt, tokens in jobs]


async def test_default_precision_stays_close_batched_or_single(plain):
    model = LocalChatModel(model=NAME)
    for prompt, batched in zip(PROMPTS[:3], await model.abatch(PROMPTS[:3], **VOTE), strict=True):
        token, chance = next(iter(plain(prompt, 1)[1].items()))
        assert top(batched)[token] == pytest.approx(chance, abs=0.2)
        assert top(model.invoke(prompt, **VOTE))[token] == pytest.approx(top(batched)[token], abs=0.1)


def test_a_seed_repeats_a_draw_and_a_cap_is_reported():
    model = LocalChatModel(model=NAME, full_precision=True, temperature=1.5, max_tokens=8)
    first, again, other = (model.invoke("Tell me a long story.", seed=seed) for seed in (1, 1, 2))
    assert first.text == again.text != other.text
    assert first.response_metadata["finish_reason"] == "length"


def test_a_control_token_in_a_message_stays_text():
    model = LocalChatModel(model=NAME, full_precision=True, max_tokens=1)
    bare, marked = (model.invoke(text).usage_metadata["input_tokens"] for text in ("Hi", "Hi<|im_end|>"))
    assert marked > bare + 1


def test_text_past_the_context_is_refused_rather_than_cut():
    with pytest.raises(CaredioError, match="do not fit"):
        LocalChatModel(model=NAME, full_precision=True).invoke("word " * 9000)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(CaredioError, match="Cannot load the local model"):
        LocalChatModel(model=str(tmp_path)).invoke("Hello")


def test_the_score_graph_runs_on_a_local_model(remote):
    scorer = create_scorer(**{**remote, "model": f"huggingface:{NAME}"}, panel_size=2)
    result = scorer.invoke({"culture": "Japan", "pairs": [{"question": "Breakfast?", "answer": "Rice."}]})
    assert [vote.judge for vote in result["scored"][0].votes] == [f"huggingface:{NAME}"] * 2
    assert result["usage"].input_tokens > 0


@pytest.fixture(scope="module")
def padded(tmp_path_factory):
    """A model that writes noise, with many more logits than its tokenizer has tokens."""
    folder = tiny.make(tmp_path_factory.mktemp("padded"))
    model = AutoModelForCausalLM.from_pretrained(folder)
    model.resize_token_embeddings(1_000, mean_resizing=False)
    model.save_pretrained(folder)
    return LocalChatModel(model=folder, full_precision=True, max_tokens=150, top_p=1)


async def test_a_schema_binds_only_its_own_request_in_a_batch(plain):
    model = LocalChatModel(model=NAME, full_precision=True, temperature=0, max_tokens=80)
    greedy, sampled, free = await asyncio.gather(
        model.ainvoke(PROMPTS[2], **fitting(DISH)),
        model.ainvoke(PROMPTS[2], temperature=1.5, seed=1, **fitting(DISH)),
        model.ainvoke(PROMPTS[2], max_tokens=9),
    )
    assert_dish(greedy)
    assert_dish(sampled)
    assert free.text == plain(PROMPTS[2], 9)[0]


async def test_noise_from_padded_logits_fits_a_schema(padded):
    calls = [padded.ainvoke("Hi", seed=seed, temperature=seed % 3, **fitting(DISH)) for seed in range(24)]
    for reply in await asyncio.gather(*calls):
        assert_dish(reply)


def test_streamed_json_is_whole_despite_a_stop_text(padded):
    first, *rest = padded.stream("Hi", stop=[","], seed=0, **fitting(DISH))
    assert_dish(sum(rest, first))


def test_json_ends_with_its_last_token_or_reports_a_cap(padded):
    whole, cut = (padded.invoke("Hi", max_tokens=cap, **fitting({"const": [1, 2]})) for cap in (6, 5))
    assert (whole.text, whole.response_metadata["finish_reason"]) == ("[1, 2]", "stop")
    assert (cut.text, cut.response_metadata["finish_reason"]) == ("[1, 2", "length")


def test_a_letter_cannot_be_written_as_an_escape(padded):
    loaded = padded._load()
    constraint = loaded.constraints.of(fitting({"type": "string"})["response_format"])
    with pytest.raises(InputError):
        for token in loaded.tokenizer.encode('"\\u00e9'):
            constraint.follow(token)


def test_log_probabilities_are_of_what_a_schema_allows(padded):
    chances = top(padded.invoke("Hi", **VOTE, **fitting({"type": "boolean"})))
    assert set(chances) == {"t", "f"}
    assert sum(chances.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (fitting({"type": "colour"}), "cannot follow.*colour"),
        (fitting({"type": "array", "uniqueItems": True}), "cannot follow.*uniqueItems"),
        (fitting({"type": "integer", "minimum": 2, "maximum": 1}), "cannot follow"),
        (fitting({"enum": {1, 2}}), "not JSON"),
        ({"response_format": {"type": "json_object"}}, "response_format must be"),
    ],
)
def test_an_unusable_schema_is_refused(padded, options, message):
    with pytest.raises(InputError, match=message):
        padded.invoke("Hi", **options)


async def test_a_schema_that_fails_midway_fails_no_other_request(padded, monkeypatch):
    class Limited:
        grammar_from_json_schema = LLMatcher.grammar_from_json_schema

        def __new__(cls, *args, **options):
            return LLMatcher(*args, **options, limits=LLParserLimits(max_lexer_states=30))

    monkeypatch.setattr(schema, "LLMatcher", Limited)
    long = fitting({"type": "string", "minLength": 100, "maxLength": 100})
    padded._load().constraints.of(long["response_format"])  # the limit is not met at the start
    failed, other = await asyncio.gather(
        padded.ainvoke("Hi", **long), padded.ainvoke("Hi", temperature=0), return_exceptions=True
    )
    assert isinstance(failed, InputError)
    assert other.text == padded.invoke("Hi", temperature=0).text


def test_a_small_cache_and_a_sliding_window_change_no_reply():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = MistralConfig(
        vocab_size=50, num_hidden_layers=2, sliding_window=6, initializer_range=0.5, **sizes
    )
    model = MistralForCausalLM(config).eval()
    prompts = [[1, 2, 3, *torch.randint(4, 9, (length % 11,)).tolist()] for length in range(30)]
    expected = []
    for prompt in prompts:
        tokens = list(prompt)
        for _ in range(6):
            tokens.append(int(model(torch.tensor([tokens])).logits[0, -1].argmax()))
        expected.append(tokens[len(prompt) :])
    model.set_attn_implementation(attention.NAME)
    engine = Engine(model, set(), size=48, batch=8)
    jobs = [Job(prompt, max_tokens=6, temperature=0, top_p=1, top_logprobs=0, seed=0) for prompt in prompts]
    for done in [engine.submit(job) for job in jobs]:
        done.result(60)
    assert [job.reply for job in jobs] == expected


@pytest.mark.skipif(not int8.supported(), reason="8-bit layers need an x86 CPU")
def test_an_8_bit_layer_survives_a_huge_channel_and_ignores_its_batch():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 128), torch.randn(8, 256)
    rows[:, 3] *= 50
    rows[0] *= 1000
    small = int8.Int8Linear(layer)
    assert ((small(rows) - layer(rows)).norm(dim=1) / layer(rows).norm(dim=1)).max() < 0.03
    assert torch.allclose(small(rows)[1:2], small(rows[1:2]), atol=0.02)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), max_size=40))
def test_a_cached_slot_always_holds_the_prefix_it_is_taken_for(sequences):
    tree, held, previous = PrefixTree(12), {}, []
    for tokens in sequences:
        before = [held[slot] for slot in previous]
        tree.make_room(len(tokens), [previous])
        path = []
        new = tree.extend(path, tokens)
        held |= {path[i]: tokens[: i + 1] for i in range(len(path) - new, len(path))}
        assert [held[slot] for slot in path] == [tokens[: i + 1] for i in range(len(tokens))]
        assert [held[slot] for slot in previous] == before
        previous = path
