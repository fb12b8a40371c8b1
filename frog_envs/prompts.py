"""The words that a text agent is given, and the reading of its reply."""

import re
from collections.abc import Sequence

from frog_envs.engine.structs import CHANCE

_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_REASONING_TAG = re.compile(r"(?i:</?(?:think|thinking|reasoning)\s*>)|\[/?THINK\]")
_DECORATION = re.compile("[\\s*_`\\\\'\"\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb]")
_FINAL_STOPS = (".", "\u3002")


def tidy_name(name: str) -> str:
    """A move's name from one in any letter case and spacing."""
    return " ".join(name.lower().split())


def answer_in(reply: str) -> str:
    """The last text in square brackets, or else the whole reply, leaving out the model's reasoning."""
    said = _without_reasoning(reply)
    return (_BRACKETED.findall(said) or [said])[-1]


def _without_reasoning(reply: str) -> str:
    """A block may be cut off before its closing tag, or have been opened by the chat template."""
    first, *rest = _REASONING_TAG.split(reply)
    said, is_open = [first], False
    for tag, text in zip(_REASONING_TAG.findall(reply), rest, strict=True):
        closes = "/" in tag
        if closes:
            said = said if is_open else []
            said.append(text)
        is_open = not closes
    return "\n".join(said)


def names_meant(answer: str, names: Sequence[str]) -> list[str]:
    """The names that an answer spells, but for letter case, spacing, quotes, emphasis and a final stop."""
    for simplified in (tidy_name, lambda text: _bare(text, " "), lambda text: _bare(text, "")):
        wanted = simplified(answer)
        if found := [name for name in names if simplified(name) == wanted]:
            return found
    return []


def _bare(text: str, gap: str) -> str:
    words = _DECORATION.sub(" ", text).strip()
    return gap.join((words[:-1] if words.endswith(_FINAL_STOPS) else words).lower().split())


def past_in_words(steps: Sequence[tuple[int, str]], seat: int) -> str:
    """A line for each move, with the chance that followed it. A step is its player and its name."""
    lines: list[str] = []
    for player, name in steps:
        if player != CHANCE:
            lines.append(f"player_{player}{' (you)' if player == seat else ''}: {name}")
        elif lines:
            lines[-1] += f"; {name}"
        else:
            lines.append(f"set-up: {name}")
    if any(name.endswith("?") for _, name in steps):
        lines.append('A "?" stands for what you have not seen.')
    return "\n".join(lines) or "Nothing has happened yet."


def request_for(moves: Sequence[str]) -> str:
    return (
        f"It is your turn. Your legal moves are: {', '.join(moves)}\n\n"
        "End your reply with exactly one of those moves, in square brackets."
    )
