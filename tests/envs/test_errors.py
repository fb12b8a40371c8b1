import pytest

from frog_envs.errors import close_name

KNOWN = [
    "steps",
    "seed",
    "size",
    "mlp",
    "entropy_weight",
    "learning_rate",
    "players",
    "eval",
    "ansi",
    "expert",
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("STEPS", "steps"),
        ("stepz", "steps"),
        ("mpl", "mlp"),
        ("evl", "eval"),
        ("lerning_rat", "learning_rate"),
        ("entropy", "entropy_weight"),
        ("num_players", "players"),
        ("sides", None),
        ("sweep", None),
        ("learning_starts", None),
        ("experiment", None),
        ("", None),
    ],
)
def test_a_name_is_suggested_only_for_a_slip(typed, meant):
    assert close_name(typed, KNOWN) == meant
