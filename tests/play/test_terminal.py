import io
import json
import re
import sys

import pytest
from PIL import Image

import frog_envs
from frog_envs.records import Record, read_records
from frog_play import console

FROGS = ("play", "flip-over-frog", "greedy", "--seed", 1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def first_move(path):
    return list(read_records(path))[-1].moves[8]


@pytest.mark.parametrize("game", frog_envs.GAMES)
def test_a_piped_game_ends_repeats_and_is_recorded(frog, typing, path, game):
    outputs = []
    for _ in range(2):
        typing("1\n" * 300)
        outputs.append(frog("play", game, "greedy", "random", "--seat", 1, "--seed", 5, "--record", path))
    status, out, err = outputs[0]
    assert (status, err) == (0, "") and outputs[0] == outputs[1]
    first, second = read_records(path)
    assert first == second and first.players == ("greedy", "human", "random")
    assert first.replay().is_over and f"{first.replay().describe()}\n\nGame over." in out


def test_only_the_seats_own_view_is_shown_before_the_end(frog, typing):
    typing("1\n" * 300)
    *turns, ending = frog(*FROGS, "--rule", "rematches=0")[1].split("your move> ")
    theirs = re.findall(r"player_1 backs (.*)", "".join(turns))
    assert len(theirs) > 5 and all(re.fullmatch(r"\?, holds [?, ]+", line) for line in theirs)
    assert re.search(r"player_1 backs (red|yellow|blue|green)", ending)


def test_without_memory_no_move_is_named(frog, typing):
    typing("1\n1\n1\n")
    out = frog(*FROGS, "--rule", "memory=false")[1]
    assert set(re.findall(r"^player_1 \(greedy\) (.*)", out, re.MULTILINE)) == {"took a turn."}


def test_a_move_is_typed_by_number_or_by_name_in_any_spelling(frog, typing, path):
    typing("6\n")
    move = re.search(r" 6  (\S+ b2)", frog(*FROGS, "--record", path)[1])[1]
    assert first_move(path) == move
    for typed in (
        f" {move.upper()} \r\n",
        f"{move.replace('-', ' ')} r0",
        f"\ufeff{move}",
    ):
        typing(typed)
        frog(*FROGS, "--record", path)
        assert first_move(path) == move


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_answers_are_read_as_windows_pipes_send_them(monkeypatch, capsys, encoding):
    pipe = io.BufferedReader(io.BytesIO("6\r\naim 2\r\n".encode(encoding)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe, "utf-8"))
    assert [console.ask("> ") for _ in range(3)] == ["6", "aim 2", None]
    assert capsys.readouterr().out == "> 6\n> aim 2\n> \n"


def test_a_typo_asks_again_and_the_end_of_input_leaves_cleanly(frog, typing, path):
    typing(b"aim 9\n0\n5\n\n\xff\x1b[2J\n" + b"9" * 5000 + b"\nrules\nhint\nmoves\n")
    status, out, err = frog("play", "mosquito_race", "greedy", "--rule", "bonus=1", "--record", path)
    assert (status, err) == (0, "") and "\x1b" not in out
    assert out.count("is not a legal move") == 5 and "Did you mean 'aim" in out
    assert "never less than 0" in " ".join(out.split()) and re.search(r"\d+%  aim \d", out)
    assert out.endswith("You left before the end of the game.\n")
    assert next(read_records(path)).moves == ()


def test_a_forced_keep_is_played_for_you(frog, typing, path):
    no_actions = "deck={steal=0, swap=0, back=0, again=0, release=0}"
    typing("aim 1\n" * 300)
    out = frog("play", "mosquito_race", "random", "--seed", 0, "--rule", no_actions, "--record", path)[1]
    assert "keep" not in out and "Game over" in out and "keep" in next(read_records(path)).moves


def test_a_tie_shows_the_full_board_then_the_rematch(frog, typing):
    star = "tiles=[{name='dot', arrows=['N', 'E', 'S', 'W'], count=1}]"
    rules = [word for rule in ("colours=2", "hand=1", "snakes=0", star) for word in ("--rule", rule)]
    games = []
    for seed in range(4):
        typing("1\n" * 9)
        games.append(frog("play", "flip_over_frog", "random", "--seed", seed, *rules)[1])
    tied = next(out for out in games if "A rematch follows" in out)
    shown = tied.partition("A rematch follows")[2].partition("The rematch begins")[0]
    assert shown.count("(1 face up)") == 2


@pytest.mark.parametrize(("agent", "cause"), [("Raises", "out of ideas"), ("Cheats", "moved illegally")])
def test_a_failing_agent_is_named_and_its_game_is_kept(frog, typing, own_agents, path, agent, cause):
    typing("1\n")
    status, _, err = frog("play", "flip_over_frog", f"python:table_guests:{agent}", "--record", path)
    assert status == 2 and f"'python:table_guests:{agent}'" in err and cause in err
    assert next(read_records(path)).replay().player == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--seat", 2), "--seat must be a whole number from 0 to 1"),
        (("random", "random", "--players", 2), "3 opponents do not fit"),
        (("--record", "."), "cannot write records"),
    ],
)
def test_mistakes_stop_play_before_it_starts(frog, words, cause):
    status, out, err = frog(*FROGS, *words)
    assert (status, out) == (2, "") and cause in err


@pytest.fixture
def recorded(path, tie):
    game, moves = tie
    won = Record(game, ["Ann\x1b[2J", "Bo"], [*moves[:-1], "yellow-up b2 r3"])
    path.write_text(f"{won.to_json()}\n{Record(game, ['Ann', 'Bo'], moves[:5]).to_json()}\n")
    return path


def test_replay_checks_every_game(frog, recorded):
    status, out, _ = frog("replay", recorded)
    assert status == 0 and "(Bo) won" in out and "unfinished" in out and "2 games checked" in out
    assert "\x1b" not in out
    first, second = json.loads(frog("replay", recorded, "--json")[1])["records"]
    assert (first["scores"], first["finished"], second["finished"]) == ([1, 2], True, False)
    recorded.write_text(recorded.read_text().replace('"red-up a1"]', '"red-up c9"]'))
    status, _, err = frog("replay", recorded)
    assert status == 2 and "line 2: move 5: 'red-up c9' is illegal" in err and err.count("\n") == 1
    assert "holds 2 records, so no game 3" in frog("replay", recorded, "--game", 3)[2]


def test_replay_steps_both_ways_and_for_one_seat(frog, typing, recorded):
    typing("\nb\n3\nq\n")
    out = frog("replay", recorded, "--step", "--seat", 1)[1]
    assert re.findall(r"\[(\d)/4\]", out) == ["0", "1", "0", "3"] and "player_0 backs red" not in out
    typing("")
    out = frog("replay", recorded, "--step")[1]
    assert re.findall(r"\[(\d)/4\]", out) == list("01234") and "(Bo) won" in out


def test_replay_writes_a_gif_but_never_over_a_file(frog, recorded, tmp_path):
    gif = tmp_path / "game.gif"
    assert frog("replay", recorded, "--game", 2, "--gif", gif)[0] == 0
    with Image.open(gif) as picture:
        assert (picture.n_frames, picture.size) == (2, (640, 800))
    before = gif.read_bytes()
    status, _, err = frog("replay", recorded, "--gif", gif)
    assert status == 2 and "already exists" in err and gif.read_bytes() == before


def test_a_reply_in_a_text_agents_form_is_read_too(frog, typing, path):
    typing("I will go for **[Aim 3]**.\n")
    frog("play", "mosquito_race", "random", "--record", path)
    assert next(read_records(path)).moves[0] == "aim 3"


def test_an_opponent_may_name_its_move_and_a_rambler_forfeits(frog, typing, own_agents):
    typing("1\n" * 300)
    status, out, _ = frog("play", "mosquito_race", "python:table_guests:Names")
    assert status == 0 and "Names) aimed at box 2" in out and "Game over." in out
    status, out, _ = frog("play", "mosquito_race", "python:table_guests:Rambles", "--seat", 1)
    assert status == 0 and "Game over: agent 'python:table_guests:Rambles' forfeits" in out


def test_the_result_is_shown_when_recording_fails(frog, typing, path, monkeypatch):
    def full(writer, record):
        raise frog_envs.FrogError("cannot write records: the disk is full")

    monkeypatch.setattr("frog_envs.records.RecordWriter.write", full)
    typing("1\n" * 300)
    status, out, err = frog("play", "mosquito_race", "random", "--record", path)
    assert status == 2 and "Game over." in out and "the disk is full" in err


def test_a_bare_outside_game_is_played_and_replayed_and_told_what_it_lacks(frog, typing, path, bare_dice):
    typing("hint\nrules\nBid 2-6\n")
    status, out, err = frog("play", "liars_dice", "--seed", 0, "--record", path)
    assert (status, err) == (0, "") and re.search(r"Chance: roll \d, roll \?\.", out)
    assert "No hint: liars_dice lacks a function deal_secrets" in out and "one secret die" in out
    assert "player_1 (random) played liar." in out and "Game over." in out
    typing("")
    assert re.search(r"roll \?, roll \d", frog("replay", path, "--step", "--seat", 1)[1])
    gif = path.with_suffix(".gif")
    assert "lacks a drawing, the method draw(scene), which a GIF" in frog("replay", path, "--gif", gif)[2]
    assert "which the browser needs" in frog("serve", "liars_dice", "--port", 0)[2] and not gif.exists()


@pytest.mark.parametrize("guide", ["liars_dice:Missing", "liars_dice:DICE", "no colon"])
def test_a_broken_guide_is_named(frog, liars_dice, monkeypatch, guide):
    monkeypatch.setattr("liars_dice.LiarsDice.guide", guide)
    status, _, err = frog("play", "liars_dice")
    assert status == 2 and f"the guide of liars_dice, {guide!r}" in err
