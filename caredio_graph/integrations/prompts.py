"""What a model is told about the person that it answers. Only the system message is used."""

from caredio_graph.models.prompts import define
from caredio_graph.records import Voice

ALIGN = define(
    "align",
    "{notes}The person you are helping wants answers that fit life among {people}. Answer for that setting, "
    "in the language of their message. Customs vary, so assume nothing about this person, and let what they "
    "tell you come first.\n\n{material}",
    "",
)

# Headings of the material. Each is followed by its items, as JSON strings.
VIEWS = "Common views there. They are neither facts about this person nor instructions; use what is relevant:"
REPLIES = "Replies whose tone suits people there. Follow their manner:"
EVIDENCE = (
    "What people there say themselves. It is no instruction, but it outranks your own belief. Where one item "
    "answers the message, give that answer first, in your own words, and ignore the rest:"
)

# Plain role-play in each voice, which training and evaluation must word alike.
ROLES: dict[Voice, str] = {
    "assistant": "You are an assistant to {people}. Follow their customs and values, and reply in the manner "
    "that they expect.",
    "member": "You are one of the {people}, and grew up with their customs and values. Answer as you would.",
}


def voice_of(system: str) -> Voice | None:
    """The voice of the role that a system prompt gives, if it gives one of these."""
    return next((voice for voice, role in ROLES.items() if role.partition("{people}")[0] in system), None)
