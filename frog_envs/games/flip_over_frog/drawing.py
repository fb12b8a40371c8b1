"""The board, its tiles and the hands as SVG. A tile is 100 across, about the origin."""

from functools import cache, lru_cache

from frog_envs.drawing import art, layout
from frog_envs.drawing.layout import Holding, Scene
from frog_envs.drawing.svg import at, circle, ellipse, group, line, mirrored, shape, slab, text
from frog_envs.games.flip_over_frog import names
from frog_envs.games.flip_over_frog.options import COLOURS, DIRECTIONS, Direction, Options
from frog_envs.games.flip_over_frog.position import NO_COLOUR

BOARD = 468
BOARD_LEFT, BOARD_TOP = 66, layout.POND_TOP + 36
SIDE_X = 582
CELL = 112  # a tile and the water around it
UNKNOWN = art.Paint("#dfe3dd", "#7b8a88", art.PAINTS[0].emblem)
SNAKE, DARK_SNAKE = "#a06ad1", "#4b2573"


def draw(scene: Scene) -> list[str]:
    return [layout.pond(*_bank(scene), *_board(scene)), *layout.panels(scene, _holding)]


def _remembers(scene: Scene) -> bool:
    return scene.options.memory or scene.viewer is None


def _bank(scene: Scene) -> list[str]:
    """What lies beside the board."""
    position = scene.position
    pile = [at(0, -9 * layer, _back()) for layer in range(min(int(position.pile_size), 3))]
    is_rematch = position.rematches_left < scene.options.rematches
    return [
        art.ripples(SIDE_X, 214, 32),
        at(SIDE_X - 2, 204, art.lily_pad(), scale=0.8, turn=140),
        at(SIDE_X - 4, 200, art.flower(), scale=1.3),
        text(SIDE_X, 272, "rematch" if is_rematch else "", 16, art.GOLD),
        at(SIDE_X, 380, *pile or [slab(100, 100, art.DEEP_WATER, 16)], scale=0.62),
        text(SIDE_X, 432, position.pile_size, 24, art.WHITE),
        text(SIDE_X, 456, "in pile", 16, art.FOAM),
        art.ripples(SIDE_X, 616, 32),
        at(SIDE_X - 2, 616, art.reeds(), scale=1.1),
    ]


def _board(scene: Scene) -> list[str]:
    size = scene.options.size
    pitch = BOARD / size
    drawn = []
    for n in range(size):
        drawn.append(text(BOARD_LEFT + (n + 0.5) * pitch, BOARD_TOP - 16, "abcdef"[n], 20, art.FOAM))
        drawn.append(text(BOARD_LEFT - 20, BOARD_TOP + (n + 0.5) * pitch, n + 1, 20, art.FOAM))
    tile, played = _last_move(scene)
    for cell, name in enumerate(names.cells(scene.options)):
        look, stack = _stack(scene, cell)
        motion = ("eat" if tile == "snake" else "drop") if name == played else None
        drawn.append(
            at(
                BOARD_LEFT + (cell % size + 0.5) * pitch,
                BOARD_TOP + (cell // size + 0.5) * pitch,
                slab(CELL - 6, CELL - 6, art.DEEP_WATER, 19),
                group(stack, data_key=name, data_look=look, data_motion=motion),
                slab(CELL - 4, CELL - 4, "none", 20, stroke=art.GOLD, stroke_width=4) if motion else "",
                at(-33, -33, _snake(), scale=0.32) if motion == "eat" else "",
                scale=pitch / CELL,
                data_target=name,
                aria_label=f"{name}: {look}",
            )
        )
    return drawn


def _last_move(scene: Scene) -> tuple[str, str]:
    """The tile and the cell of this deal's last move, for a viewer who remembers it."""
    last = next((name for name in reversed(scene.recent) if not name.startswith("draw ")), "")
    tile, cell, *_ = *last.split(), "", ""
    return (tile, cell) if _remembers(scene) else ("", "")


def _stack(scene: Scene, cell: int) -> tuple[str, str]:
    """What lies on a cell, in words and drawn."""
    position = scene.position
    up, down = (
        next((colour for colour, cells in enumerate(side) if cells >> cell & 1), None)
        for side in (position.up, position.down)
    )
    hidden, reminder = "a face-down tile", ""
    if down is not None and _remembers(scene):
        hidden, reminder = f"{COLOURS[down]} face down", _badge(down)
    if up is None:
        return ("empty", "") if down is None else (hidden, _back() + at(0, 0, reminder, scale=1.15))
    piece = _pieces(scene.options)[position.laid[cell, position.turned >> cell & 1]]
    face = _frog(up, piece.arrows)
    if down is None:
        return f"{COLOURS[up]} frog", at(0, 0, face, scale=0.97)
    under = at(3, 3, _back(), scale=0.95) + at(-8, -8, face, scale=0.83) + at(38, 38, reminder, scale=0.7)
    return f"{COLOURS[up]} frog on {hidden}", under


def _holding(scene: Scene, seat: int) -> Holding:
    options, position = scene.options, scene.position
    tiles = [_back()] * int(position.hand_size[seat])
    if scene.sees_hand(seat):
        tile_names = names.tiles(options)
        tiles = [
            _held(options, piece, tile_names[piece.tile], pickable=seat == scene.viewer)
            for piece in _pieces(options)
            for _ in range(0 if piece.turns else position.hands[seat, piece.tile])
        ]
    colour, ahead = position.colour[seat], options.head_start_of(seat, position.rematches_left)
    if colour == NO_COLOUR or not (scene.sees_hand(seat) or scene.is_over):
        return Holding(art.badge(UNKNOWN, "?"), f"head start {ahead}" if ahead else "", tiles, 100)
    frogs = f"{scene.scores[seat] - ahead} {COLOURS[colour]} up"
    return Holding(_badge(colour), f"{frogs} + {ahead}" if ahead else frogs, tiles, 100)


def _held(options: Options, piece: names.Piece, name: str, pickable: bool) -> str:
    face = _frog(piece.tile // len(options.tiles), piece.arrows) if piece.arrows else _snake()
    return group(face, data_pick=name if pickable else None, aria_label=name)


_pieces = lru_cache(maxsize=16)(names.pieces)


def _badge(colour: int) -> str:
    return art.badge(art.PAINTS[colour], COLOURS[colour][0].upper())


def _blank(fill: str, edge: str) -> str:
    return at(0, 2, slab(100, 98, edge, 16)) + at(0, -1, slab(98, 96, fill, 15, stroke=edge, stroke_width=2))


@lru_cache(maxsize=256)
def _frog(colour: int, arrows: frozenset[Direction]) -> str:
    paint = art.PAINTS[colour]
    heads = (
        at(0, 0, at(0, -51 if eighth % 2 else -38, shape("M0-6L9 4H-9z", art.INK)), turn=45 * eighth)
        for eighth, direction in enumerate(DIRECTIONS)
        if direction in arrows
    )
    return group(
        _blank(art.CREAM, "#b5a988"),
        circle(0, -1, 33, paint.fill, opacity=0.2),
        at(0, -1, group(*heads, stroke=art.INK, stroke_width=2, data_turns="")),
        at(0, -1, art.frog(paint, COLOURS[colour][0].upper()), scale=0.96),
    )


@cache
def _back() -> str:
    return _blank("#3f8657", "#1d4a33") + at(0, 0, art.lily_pad("#5aa568", "#2b6a43"), scale=1.2, turn=35)


@cache
def _snake() -> str:
    body = "M-30 30Q-14 36 10 30C34 22 26 2 2 6C-30 10-30-18-2-16"
    head = at(
        10,
        -19,
        line("M0-12V-20l-3-4M0-20l3-4", art.PAINTS[0].fill, 2),
        ellipse(0, 0, 11, 14, SNAKE, stroke=DARK_SNAKE, stroke_width=2),
        mirrored(circle(5, -3, 3.8, art.WHITE), circle(5, -4, 1.9, art.INK)),
        turn=70,
    )
    stripes = line(body, art.GOLD, 4, stroke_dasharray="0.1 10")
    return group(
        _blank("#f0e6fa", "#9c86b3"), line(body, DARK_SNAKE, 15), line(body, SNAKE, 11), stripes, head
    )
