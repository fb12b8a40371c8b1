"""A picture of each game in mid-play, for menus and documents."""

import numpy as np

import frog_envs
from frog_play.story import Story

FRAMES = 13


def sample_picture(name: str, seed: int = 2) -> str:
    """The first seat's view, as SVG, after some random moves among three players."""
    names = ["You", "player_1", "player_2"]
    story, rng = Story(frog_envs.load(name, players=len(names)), names), np.random.default_rng(seed)
    state = story.state
    while not state.is_over and (len(story.frames) < FRAMES or state.player != 0):
        odds = list(state.chances().values()) or None
        story.play(str(rng.choice(state.legal_moves(), p=odds)))
    return story.drawn(len(story.frames) - 1, viewer=0)
