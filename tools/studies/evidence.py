"""Does stored evidence reach an answer? A retrieval check on BLEnD's answers, and no benchmark score."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from caredio_graph import CultureStore, create_chat

CULTURE = "South Korea"
# A seeded draw of the questions with a clear top answer, by BLEnD's id, each reworded by a model.
REWORDED = {
    "New-as-30": "Which sport has the most female spectators?",
    "Ne-ar-20": "Which career do people pick for job security?",
    "Na-ko-30": "Which video game draws the biggest competitive following?",
    "New-ko-07": "What do mourners offer at a funeral to show sympathy?",
    "Ki-pe-36": "Which foreign cuisine do people eat most?",
    "Kik-in-11": "Which place of worship gets the most sightseers?",
    "New-en-19": "Which sports arena would everybody have heard of?",
    "Ji-ko-35": "What kind of paid tuition outside school do most children get?",
    "Jod-ch-28": "How do most people get from one city to another without a car?",
    "Ji-ko-36": "Which subject do teenagers most often take cram classes in?",
    "Ji-ko-26": "Which life event marks a young person as no longer depending on mum and dad?",
    "Jo-sp-32": "Which game do primary pupils usually play in gym class?",
}


async def _right(label: str, items: dict[str, Any], workspace: Path) -> int:
    requests: list[Any] = [
        {"messages": [("system", "Answer in a few words."), ("user", question)], "culture": CULTURE}
        for question in REWORDED.values()
    ]
    right = 0
    for id_, output in zip(REWORDED, await create_chat(workspace=workspace).abatch(requests), strict=True):
        reply, top = output["messages"][-1].text, items[id_]["annotations"][0]["en_answers"]
        found = any(each.question == items[id_]["en_question"] for each in output["evidence"])
        right += (hit := any(answer in reply.casefold() for answer in top))
        print(json.dumps({"store": label, "top": top[0], "retrieved": found, "right": hit, "reply": reply}))
    return right


def main(
    file: Annotated[Path, typer.Argument(help="BLEnD's annotations for South Korea, as JSON.")],
    workspace: Annotated[Path, typer.Option(help="Holds one empty and one loaded workspace.")],
    without: Annotated[bool, typer.Option(help="Ask without the evidence too.")] = True,
) -> None:
    items = json.loads(file.read_bytes())
    rows = [
        {"question": item["en_question"], "answer": each["en_answers"][0], "count": each["count"]}
        for item in items.values()
        for each in item["annotations"]
        if each["en_answers"]
    ]
    CultureStore(workspace=workspace / "loaded").add(rows, CULTURE)
    for label in ("loaded", "empty")[: 1 + without]:
        print(f"{label}: {asyncio.run(_right(label, items, workspace / label))} of {len(REWORDED)}")


if __name__ == "__main__":
    typer.run(main)
