"""The rule options and their limits."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from frog_envs.validation import Real, Settings, Whole, lowered

NEGLIGIBLE = 1e-9
TRACK = (1, 0, 2, 0, 1, 3, 0, 1, 0, 2, 1, 0, 3, 0, 1, 2, 0, 1, 0, 2)

Count = Annotated[Whole, Field(ge=0, le=100)]
Flowers = Annotated[Whole, Field(ge=0, le=3)]
Box = Annotated[Whole, Field(ge=1, le=12)]


class Deck(Settings):
    mosquito: Count = 30
    fish: Count = 8
    steal: Count = 2
    swap: Count = 2
    back: Count = 2
    again: Count = 2
    release: Count = 2


CARDS = tuple(Deck.model_fields)


class Options(Settings):
    players: Annotated[Whole, Field(ge=2, le=4)] = 2
    track: Annotated[tuple[Flowers, ...], Field(min_length=4, max_length=60)] = TRACK
    deck: Deck = Deck()
    boxes: Annotated[tuple[Box, ...], Field(min_length=2, max_length=6)] = (1, 2, 3, 4)
    aiming: bool = True
    accuracy: Annotated[Real, Field(ge=0, le=1)] = 0.45
    miss: Annotated[Real, Field(ge=0, le=0.9)] = 0.25
    swap: Annotated[Literal["next", "any"], BeforeValidator(lowered)] = "next"
    bonus: Annotated[Whole, Field(ge=0, le=20)] = 2

    @field_validator("boxes")
    @classmethod
    def _boxes_differ(cls, boxes: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(boxes)) < len(boxes):
            raise ValueError("the boxes need different numbers")
        return boxes

    @model_validator(mode="after")
    def _probabilities_add_up(self) -> Self:
        if self.aiming and self.accuracy + self.miss > 1 + NEGLIGIBLE:
            raise ValueError(f"accuracy={self.accuracy} and miss={self.miss} add up to more than 1")
        return self

    @property
    def supply(self) -> list[int]:
        return [getattr(self.deck, card) for card in CARDS]
