"""The layout that both games share: a sheet of water, one seat in front of it and the others behind.

The browser acts on these attributes in a drawing:

- `data-pick` marks something to pick up, `data-turns` its part that rotates, and `data-target` a place to
  click. They match a move's `Choice`.
- `data-key` names a thing across drawings. It flips when its `data-look` changes, hops along its parent's
  `data-stops` when its `data-stop` changes, and otherwise moves as `data-motion` says.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from frog_envs.drawing import art
from frog_envs.drawing.svg import at, group, rect, shape, text
from frog_envs.engine.structs import OVER
from frog_envs.printing import printable

WIDTH, HEIGHT = 640, 800  # multiples of 16, which video encoders want
PAPER = "#f3efe2"
POND_TOP, POND_HEIGHT = 134, 524
POND_X, POND_Y = WIDTH / 2, POND_TOP + POND_HEIGHT / 2
_MARGIN = 10
_SMALLEST_TEXT = 13
_CROWN = "M-13 9L-15-7L-6 0L0-11L6 0L15-7L13 9z"


class Scene(NamedTuple):
    options: Any
    position: Any
    viewer: int | None  # None sees everything
    front: int  # the seat drawn large, at the bottom
    names: Sequence[str]
    scores: Sequence[int]  # secrets included
    recent: Sequence[str]  # the history, or at least its last move and all after it; secrets included
    winners: Sequence[int] = ()  # none until the game is over

    @property
    def is_over(self) -> bool:
        return bool(self.position.player == OVER)

    def sees_hand(self, seat: int) -> bool:
        return self.viewer in (None, seat)


class Holding(NamedTuple):
    """What a seat's panel shows."""

    badge: str
    note: str  # empty where the score is a secret
    items: list[str]  # each 100 high, about the origin
    item_width: float


def pond(*children: str) -> str:
    water = rect(_MARGIN, POND_TOP, WIDTH - 2 * _MARGIN, POND_HEIGHT, art.WATER, rx=34)
    return group(water, *children)


def panels(scene: Scene, holding_of: Callable[[Scene, int], Holding]) -> list[str]:
    players = len(scene.names)
    width = (WIDTH - _MARGIN) / max(players - 1, 1) - _MARGIN
    drawn = [_front_panel(scene, holding_of(scene, scene.front))]
    for place in range(players - 1):
        seat = (scene.front + 1 + place) % players
        panel = _back_panel(scene, seat, holding_of(scene, seat), width)
        drawn.append(at(_MARGIN + place * (width + _MARGIN), _MARGIN, panel))
    return drawn


def _front_panel(scene: Scene, holding: Holding) -> str:
    width, top = WIDTH - 2 * _MARGIN, POND_TOP + POND_HEIGHT + _MARGIN
    return at(
        _MARGIN,
        top,
        _frame(scene, scene.front, width, HEIGHT - _MARGIN - top),
        at(36, 42, holding.badge, scale=1.25),
        _name(68, 42, scene.names[scene.front], 134, 21, lines=2),
        text(18, 90, holding.note, 19, art.FAINT_INK, "start"),
        _row(holding, 205, 61, width - 219, 0.96),
    )


def _back_panel(scene: Scene, seat: int, holding: Holding, width: float) -> str:
    height = POND_TOP - 2 * _MARGIN
    if width > WIDTH / 2:
        return group(
            _frame(scene, seat, width, height),
            at(36, 38, holding.badge, scale=1.25),
            _name(68, 38, scene.names[seat], 226, 21, lines=2),
            text(18, 84, holding.note, 19, art.FAINT_INK, "start"),
            _row(holding, 290, height / 2, width - 304, 0.8),
        )
    if width < WIDTH / 4:
        return group(
            _frame(scene, seat, width, height),
            at(22, 22, holding.badge, scale=0.8),
            _name(6, 50, scene.names[seat], width - 12, _SMALLEST_TEXT, lines=1),
            _name(6, 66, holding.note, width - 12, _SMALLEST_TEXT, lines=1),
            _row(holding, 4, 93, width - 8, 0.34),
        )
    return group(
        _frame(scene, seat, width, height),
        at(27, 29, holding.badge),
        _name(52, 20 if holding.note else 29, scene.names[seat], width - 60, 17, 1 if holding.note else 2),
        text(52, 40, holding.note, 15, art.FAINT_INK, "start"),
        _row(holding, 10, 81, width - 20, 0.52),
    )


def _name(x: float, y: float, name: str, room: float, size: float, lines: int) -> str:
    """A name in the room that it has: smaller if need be, then on two lines, and cut only after that."""
    name = printable(name)
    parts = [name]
    if lines > 1 and _ems(name) * size * 0.75 > room:
        breaks = [place + 1 for place, letter in enumerate(name[:-1]) if letter in ":/ _"]
        cut = min(breaks or [len(name) // 2], key=lambda place: abs(2 * place - len(name)))
        parts, size = [name[:cut], name[cut:]], size * 0.85
    size = max(min(size, room / max(*map(_ems, parts), 1)), _SMALLEST_TEXT)
    drawn = []
    for row, part in enumerate(parts):
        shorter = (printable(part, length) for length in range(len(part), 1, -1))
        fitting = next((each for each in shorter if _ems(each) * size <= room + 1), part)
        drawn.append(text(x, y + (row - (len(parts) - 1) / 2) * size * 1.1, fitting, size, art.INK, "start"))
    return "".join(drawn)


def _ems(words: str) -> float:
    """About how wide bold words are in the widest of the drawing's fonts, for a size of 1."""
    widths = {**dict.fromkeys("fijlrt .,:/'", 0.42), **dict.fromkeys("mwMW…", 1.05)}
    return sum(
        widths.get(each, 1 if ord(each) > 0x2E7F else 0.8 if each.isupper() else 0.7) for each in words
    )


def _frame(scene: Scene, seat: int, width: float, height: float) -> str:
    """A panel's background: outlined for the seat to move, and crowned for the best at the end."""
    leads = seat in scene.winners
    edge, thickness = (art.INK, 4) if scene.position.player == seat else ("#d8d1bb", 1.5)
    crown = at(width - 20, 5, shape(_CROWN, art.GOLD, stroke="#755400", stroke_width=2), turn=14)
    panel = rect(
        0, 0, width, height, "#ffefb8" if leads else art.WHITE, rx=18, stroke=edge, stroke_width=thickness
    )
    return panel + (crown if leads else "")


def _row(holding: Holding, left: float, y: float, room: float, largest: float) -> str:
    pitch = holding.item_width + 10
    scale = min(largest, room / (pitch * max(len(holding.items), 1)))
    first = left + (room - (len(holding.items) - 1) * pitch * scale) / 2
    return group(
        *(at(first + n * pitch * scale, y, item, scale=scale) for n, item in enumerate(holding.items))
    )
