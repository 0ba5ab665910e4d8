"""How much faster is the local model on a build's requests than a pipeline that takes one at a time?"""

import time
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from uuid import UUID

import typer
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline

from caredio_graph import Settings, create_builder
from caredio_graph.models.local.loading import load


class _Recorder(BaseCallbackHandler):
    run_inline = True

    def __init__(self) -> None:
        self._asked: dict[UUID, list[BaseMessage]] = {}
        self.requests: list[tuple[int, int, list[BaseMessage]]] = []
        """The tokens of each reply and prompt, and the messages."""

    def on_chat_model_start(
        self, serialized: dict[str, Any], messages: list[list[BaseMessage]], *, run_id: UUID, **_: Any
    ) -> None:
        self._asked[run_id] = messages[0]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        reply: Any = response.generations[0][0]
        usage = reply.message.usage_metadata
        self.requests.append((usage["output_tokens"], usage["input_tokens"], self._asked.pop(run_id)))


def main(
    samples: Annotated[int, typer.Option(help="The size of the build.")] = 1,
    timed: Annotated[int, typer.Option(help="How many of its requests the pipeline is timed on.")] = 10,
    dtype: Annotated[str, typer.Option(help="Of the pipeline's weights.")] = "float32",
) -> None:
    name, recorder = Settings.read().model.removeprefix("huggingface:"), _Recorder()
    load(name, False)
    with TemporaryDirectory() as workspace:
        builder, start = create_builder(workspace=workspace), time.perf_counter()
        builder.invoke({"cultures": ["Japan"], "samples": samples}, {"callbacks": [recorder]})
        ours = time.perf_counter() - start
    requests = sorted(recorder.requests, key=lambda request: request[:2])
    print(f"The whole build, loading aside: {len(requests)} requests in {ours:.0f} s", flush=True)

    pipeline = HuggingFacePipeline.from_model_id(name, "text-generation", model_kwargs={"dtype": dtype})
    chat = ChatHuggingFace(llm=pipeline)

    def seconds(reply: int, messages: list[BaseMessage]) -> float:
        start = time.perf_counter()
        chat.invoke(messages, pipeline_kwargs={"max_new_tokens": reply, "min_new_tokens": reply})
        return time.perf_counter() - start

    seconds(1, requests[0][2])  # warms it up
    # The middle request of each equal share by length stands for that share.
    drawn = [requests[int((share + 0.5) * len(requests) / timed)] for share in range(timed)]
    theirs = sum(seconds(reply, messages) for reply, _, messages in drawn) * len(requests) / timed
    stood_for = sum(reply for reply, _, _ in drawn) * len(requests) / timed
    print(f"Reply tokens: {sum(r[0] for r in requests)}; the timed requests stand for {stood_for:.0f}")
    print(f"One at a time, in {dtype}: about {theirs:.0f} s, or {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    typer.run(main)
