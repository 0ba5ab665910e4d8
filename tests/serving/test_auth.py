import httpx
import pytest
from langgraph_sdk import Auth
from langgraph_sdk.errors import NotFoundError, PermissionDeniedError

from caredio_graph.serving.auth import create_auth

TOKEN = "0123456789abcdefghijklmn"
DEV = {"LANGSMITH_LANGGRAPH_API_VARIANT": "local_dev", "LANGGRAPH_API_URL": "http://127.0.0.1:2024"}
SCORE = {"culture": "Japan", "pairs": [{"question": "Supper?", "answer": "Fish."}]}


async def who(environment, headers):
    try:
        return (await create_auth(environment)._authenticate_handler(headers))["identity"]
    except Auth.exceptions.HTTPException as error:
        return error.status_code, error.detail


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {"CAREDIO_TOKENS": " , "},
        DEV | {"LANGGRAPH_API_URL": "http://0.0.0.0:2024"},
        DEV | {"LANGSMITH_LANGGRAPH_API_VARIANT": "licensed"},
    ],
)
async def test_a_server_is_closed_until_it_has_tokens(environment):
    status, why = await who(environment, {b"authorization": b"Bearer "})
    assert status == 401
    assert "CAREDIO_TOKENS" in why
    assert await who(DEV, {}) == "developer"


@pytest.mark.parametrize("tokens", [TOKEN, "ana:short", f"ana:{TOKEN},ben:{TOKEN}", f"ana:{TOKEN},oops"])
async def test_a_mistake_in_the_tokens_closes_the_server_and_shows_none(tokens):
    status, why = await who(DEV | {"CAREDIO_TOKENS": tokens}, {"authorization": f"Bearer {TOKEN}"})
    assert status == 401
    assert "NAME:TOKEN" in why
    assert TOKEN not in why


async def test_headers_may_be_text_or_bytes():
    tokens = {"CAREDIO_TOKENS": f"ben:{TOKEN[::-1]}, ana:{TOKEN}"}
    assert await who(tokens, {"authorization": f"bearer {TOKEN}"}) == "ana"
    assert await who(tokens, {b"authorization": f"Bearer {TOKEN}".encode()}) == "ana"
    assert (await who(tokens, {"authorization": "Bearer é"}))[0] == 401


def test_the_installed_packages_auth_wants_a_whole_token(servers, remote):
    def status(headers):
        return httpx.post(f"{servers.own.url}/threads", json={}, headers=headers).status_code

    token = servers.tokens["ana"]
    wrong = [{}, {"x-auth-scheme": "langsmith"}, {"Authorization": f"Bearer {token[:-1]}"}]
    assert [status(headers) for headers in wrong] == [401] * 3
    assert status({"Authorization": f"Bearer {token}"}) == 200


def test_a_holder_sees_only_their_own_threads_and_changes_nothing_shared(client_of):
    ana, ben = client_of("ana"), client_of("ben")
    thread = ana.threads.create(metadata={"owner": "ben"})["thread_id"]
    assert ana.runs.wait(thread, "score", input=SCORE)["scored"]
    assert ben.runs.wait(None, "score", input=SCORE)["scored"]
    assert thread in [each["thread_id"] for each in ana.threads.search(limit=1_000)]
    assert thread not in [each["thread_id"] for each in ben.threads.search(limit=1_000)]
    with pytest.raises(NotFoundError):
        ben.threads.get_state(thread)
    [scorer] = ben.assistants.search(graph_id="score")
    with pytest.raises(PermissionDeniedError):
        ben.assistants.update(scorer["assistant_id"], context={"seed": 1})
    with pytest.raises(PermissionDeniedError):
        ben.store.put_item(["notes"], "key", {})
