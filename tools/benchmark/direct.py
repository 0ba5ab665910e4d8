"""The stand-in's chat model without HTTP, for runs in which only counts and quality matter."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from tools.stand_in import Simulation
from tools.stand_in.chat import ChatRequest, Message, complete
from tools.stand_in.stats import Stats


class DirectModel(BaseChatModel):
    model: str
    simulation: Simulation
    stats: Stats = Field(default_factory=Stats)

    @property
    def _llm_type(self) -> str:
        return "stand-in"

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        turns = [Message(role=message.type, content=message.text) for message in messages]
        kind, completion = complete(ChatRequest(model=self.model, messages=turns, **options), self.simulation)
        [choice], usage = completion["choices"], completion["usage"]
        self.stats.count_chat(kind, usage["prompt_tokens"], usage["completion_tokens"])
        reply = AIMessage(choice["message"]["content"], response_metadata=choice)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        return self._generate(messages, **options)
