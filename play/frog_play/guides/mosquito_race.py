"""Mosquito Race, told to people."""

from collections.abc import Sequence
from typing import Any, ClassVar

from frog_envs import State
from frog_envs.engine.structs import NOBODY
from frog_envs.wording import listed
from frog_play.frames import Frame
from frog_play.guides import Choice, Guide, mid_sentence

# Each move's button and the telling of it. {} is its box or the other seat.
WORDS = {
    "aim": ("Aim at {}", "aimed at box {}"),
    "jump": ("Jump", "jumped"),
    "keep": ("Keep my cards", "kept every card"),
    "steal": ("Steal from {}", "stole from {}"),
    "swap": ("Swap with {}", "swapped places with {}"),
    "back": ("Go back three", "went back"),
    "again": ("Take another turn", "played a card for another turn"),
    "release": ("Release a fish", "released a fish"),
}


class MosquitoRaceGuide(Guide):
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "Classic": {},
        "Swap with anyone": {"swap": "any"},
        "No aiming": {"aiming": False},
    }
    quiet_moves = frozenset({"keep"})

    def prompt(self, state: State) -> str:
        if "keep" in state.legal_moves():
            return "Play a card?"
        return "Aim at a box." if state.game.options.aiming else "Flick the frog."

    def reminders(self, state: State, seat: int) -> list[str]:
        position = state.position
        if position.first_home == NOBODY:
            return []
        if position.turn == seat:
            return ["This is your last turn."]
        waits = [(each - position.turn) % state.game.players for each in (seat, position.first_home)]
        return ["You have one turn left." if waits[0] < waits[1] else "The others have their last turns."]

    def concerns(self, frame: Frame, seat: int) -> bool:
        return frame.mover is not None and frame.steps[0].name in (f"steal {seat}", f"swap {seat}")

    def choice(self, state: State, move: str, names: Sequence[str]) -> Choice:
        verb, subject = _parts(move, names)
        return Choice(
            move, WORDS[verb][0].format(subject), target=f"box {subject}" if verb == "aim" else verb
        )

    def narrate(self, frame: Frame, names: Sequence[str], viewer: int | None) -> str:
        if frame.mover is None:
            return "The pawns wait at the start."
        verb, subject = _parts(frame.steps[0].name, names)
        deeds = [WORDS[verb][1].format(subject)]
        # Of an outcome that the viewer did not see, only the first word is public.
        outcomes: dict[str, list[str]] = {}
        for step in frame.steps[1:]:
            kind, _, what = step.name.partition(" ")
            outcomes.setdefault(kind, []).append(what if step.seen_by(viewer) else "")
        deeds += ["missed"] * ("miss" in outcomes) + [f"landed in {box}" for box in outcomes.get("land", [])]
        if "land" in outcomes or verb in ("swap", "back"):
            deeds.append(_arrival(frame.state, frame.mover))
        for kind, past in (("draw", "drew"), ("take", "took")):
            if cards := outcomes.get(kind):
                unseen = "a card" if len(cards) == 1 else f"{len(cards)} cards"
                deeds.append(f"{past} {' + '.join(cards) if all(cards) else unseen}")
        return f"{names[frame.mover]} {listed(deeds)}."


def _parts(move: str, names: Sequence[str]) -> tuple[str, str]:
    verb, _, number = move.partition(" ")
    return verb, mid_sentence(names[int(number)]) if verb in ("steal", "swap") else number


def _arrival(state: State, seat: int) -> str:
    pad = int(state.position.pawn[seat])
    if pad > len(state.game.options.track):
        return "finished first" if state.position.first_home == seat else "finished"
    return f"reached pad {pad}" if pad else "reached the start"
