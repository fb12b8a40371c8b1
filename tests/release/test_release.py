"""Today's code against what the probes gave on the release. README.md explains."""

import ast
import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest

import frog_agents
import frog_envs
import frog_train
from release import interface, second, seeded

FIRST, SECOND = RELEASES = "5e2803f", "8dae804"


def expected(probe, release=FIRST):
    return json.loads((Path(__file__).with_name("expected") / release / f"{probe}.json").read_text())


def lost(probe, today):
    """What a release listed and today's lists lack."""
    listed = [(release, *each) for release in RELEASES for each in expected(probe, release).items()]
    missing = {(release, key): sorted(set(items) - set(today[key])) for release, key, items in listed}
    return {key: items for key, items in missing.items() if items}


def near(rows, tolerance):
    return {key: pytest.approx(row, abs=tolerance) for key, row in rows.items()}


def breaks(released, function):
    """Why a call that fitted the released arguments could fail or change now, or None."""
    quoted = re.sub("<.*?>", lambda found: repr(found[0]), released)  # a default that is no literal
    old = ast.parse(f"def f{quoted}: pass").body[0].args
    new = inspect.signature(function)
    positional = [each.arg for each in old.posonlyargs + old.args]
    defaults = dict(zip(positional[::-1], old.defaults[::-1], strict=False))
    defaults |= {
        each.arg: value for each, value in zip(old.kwonlyargs, old.kw_defaults, strict=True) if value
    }
    named = [each.arg for each in old.args + old.kwonlyargs] + (["any_keyword"] if old.kwarg else [])
    unnamed = positional[: len(old.posonlyargs)]
    try:
        new.bind(*unnamed, **dict.fromkeys(named))
        new.bind(*unnamed, **{name: None for name in named if name not in defaults})
        placed = new.bind_partial(*positional).arguments
    except TypeError as error:
        return str(error)
    for name in positional[len(unnamed) :]:
        if placed.get(name) != name:
            return f"{name} has moved"
    for name, value in defaults.items():
        if name not in new.parameters:
            return f"{name} has no default to compare"
        default = new.parameters[name].default
        if (repr(default) if repr(default)[0] == "<" else default) != ast.literal_eval(value):
            return f"{name} has another default"
    return None


@pytest.mark.parametrize(
    ("function", "fits"),
    [
        (lambda a, b=1, d=0, *, c=2, e=0: None, True),
        (lambda a, b=1: None, False),
        (lambda a, d=0, b=1, *, c=2: None, False),
        (lambda a, b=3, *, c=2: None, False),
        (lambda a, b=None, *, c=2: None, False),
        (lambda a, b=1, **others: None, False),
        (lambda a, b, *, c=2: None, False),
        (lambda a, b=1, *, c=2, e: None, False),
        (lambda x, b=1, *, c=2: None, False),
    ],
)
def test_only_optional_additions_count_as_compatible(function, fits):
    assert (breaks("(a, b=1, *, c=2)", function) is None) == fits


def test_documented_names_take_the_same_arguments():
    today = interface.offered()
    reasons = {
        name: breaks(arguments, today[name]) for name, arguments in expected("names").items() if arguments
    }
    # That default is None, so that `precision` can replace it, and it means the released number.
    assert reasons.pop("frog_train.evaluate") == "games has another default"
    assert frog_train.evaluate("mosquito_race", "random").games == 2400
    assert {name: reason for name, reason in reasons.items() if reason} == {}
    assert issubclass(frog_envs.IllegalMoveError, frog_envs.FrogError)
    assert issubclass(frog_agents.AgentError, frog_envs.FrogError)
    assert issubclass(frog_envs.FrogError, ValueError)


def test_the_second_releases_names_take_the_same_arguments():
    names = expected("names", SECOND)
    today = {name: pkgutil.resolve_name(name) for name in names}
    reasons = {name: breaks(arguments, today[name]) for name, arguments in names.items() if arguments}
    assert {name: reason for name, reason in reasons.items() if reason} == {}
    assert set(names) <= set(second.names())  # each is still in its `__all__`


def test_default_rules_and_observation_fields_are_the_same():
    assert json.loads(json.dumps(interface.defaults())) == expected("defaults")


@pytest.mark.parametrize("release", RELEASES)
def test_commands_keep_their_flags_and_need_no_new_ones(release):
    today = second.flags()
    assert lost("flags", today) == {}
    for command, released in expected("flags", release).items():
        needed = [[each for each in usage if each[0] != "["] for usage in (released, today[command])]
        assert needed[0] == needed[1], command


def test_json_outputs_keep_their_keys():
    for extra in ("onnxscript", "pyspiel"):
        pytest.importorskip(extra)
    assert lost("json_keys", second.json_keys()) == {}


def test_web_routes_keep_their_replies():
    assert lost("routes", second.routes()) == {}


def test_a_seed_gives_the_same_deals():
    assert seeded.deals() == expected("deals")


def test_seeded_agents_make_the_same_moves():
    assert seeded.moves() == expected("moves")


def test_the_released_policies_give_the_same_probabilities():
    assert seeded.probabilities() == near(expected("probabilities"), 0.002)
    assert second.probabilities() == near(expected("probabilities", SECOND), 0.002)
    assert second.values() == near(expected("values", SECOND), 0.0005)
