"""The rule options and their limits."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_serializer, field_validator, model_validator

from frog_envs.errors import suggestion
from frog_envs.games.flip_over_frog.position import MAX_SHAPES
from frog_envs.validation import Settings, Whole, lowered

COLOURS = ("red", "yellow", "blue", "green")
Direction = Literal["N", "NE", "E", "SE", "S", "SW", "W", "NW"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
Arrow = Annotated[Direction, BeforeValidator(lambda name: name.upper() if isinstance(name, str) else name)]


class Shape(Settings):
    name: Annotated[str, Field(pattern=r"^[a-z]+$", max_length=100)]
    arrows: Annotated[tuple[Arrow, ...], Field(min_length=1, max_length=8)]
    count: Annotated[Whole, Field(ge=1, le=8)]

    @field_validator("arrows")
    @classmethod
    def _none_twice(cls, arrows: tuple[Direction, ...]) -> tuple[Direction, ...]:
        if len(set(arrows)) < len(arrows):
            raise ValueError("an arrow is listed twice")
        return tuple(sorted(arrows, key=DIRECTIONS.index))

    def rotations(self) -> list[frozenset[Direction]]:
        """The arrows after 0, 1, ... clockwise quarter turns, until they repeat."""
        turned = [
            frozenset(DIRECTIONS[(DIRECTIONS.index(arrow) + 2 * turns) % 8] for arrow in self.arrows)
            for turns in range(4)
        ]
        return list(dict.fromkeys(turned))


TILE_SETS = {
    "classic": (
        Shape(name="plus", arrows=("N", "E", "S", "W"), count=4),
        Shape(name="cross", arrows=("NE", "SE", "SW", "NW"), count=4),
    ),
    "rotating": (
        Shape(name="tee", arrows=("W", "N", "E"), count=4),
        Shape(name="slash", arrows=("NE", "SW"), count=4),
    ),
}


class Options(Settings):
    players: Annotated[Whole, Field(ge=2, le=4)] = 2
    tiles: Annotated[tuple[Shape, ...], Field(min_length=1, max_length=MAX_SHAPES)] = TILE_SETS["classic"]
    snakes: Annotated[Whole, Field(ge=0, le=16)] = 4
    hand: Annotated[Whole, Field(ge=1, le=6)] = 3
    size: Annotated[Whole, Field(ge=2, le=6)] = 4
    colours: Annotated[Whole, Field(ge=2, le=4)] = 4
    rematches: Annotated[Whole, Field(ge=0, le=8)] = 1
    memory: bool = True
    head_start: Annotated[Whole, Field(ge=0, le=8)] = 0

    def head_start_of(self, seat: int, rematches_left: int) -> int:
        return self.head_start if seat == 0 and rematches_left == self.rematches else 0

    @field_validator("tiles", mode="before")
    @classmethod
    def _from_set_name(cls, tiles: Any) -> Any:
        if isinstance(tiles, str) and lowered(tiles) not in TILE_SETS:
            raise ValueError(f"no such tile set; {suggestion(tiles, TILE_SETS)}")
        return TILE_SETS[lowered(tiles)] if isinstance(tiles, str) else tiles

    @field_validator("tiles")
    @classmethod
    def _names_differ(cls, tiles: tuple[Shape, ...]) -> tuple[Shape, ...]:
        if len({shape.name for shape in tiles}) < len(tiles):
            raise ValueError("each shape needs a different name")
        return tiles

    @field_serializer("tiles")
    def _to_set_name(self, tiles: tuple[Shape, ...]) -> Any:
        named = (name for name, shapes in TILE_SETS.items() if shapes == tiles)
        return next(named, [shape.model_dump(mode="json") for shape in tiles])

    @model_validator(mode="after")
    def _enough_pieces(self) -> Self:
        if self.players > self.colours:
            raise ValueError(f"players={self.players} needs as many colours, but colours={self.colours}")
        if self.players * self.hand > sum(self.supply):
            raise ValueError(
                f"hand={self.hand} for {self.players} players needs {self.players * self.hand} tiles, "
                f"but there are only {sum(self.supply)}"
            )
        return self

    @property
    def supply(self) -> list[int]:
        """How many there are of each tile: every shape in every colour, then snakes."""
        return [shape.count for shape in self.tiles] * self.colours + [self.snakes]
