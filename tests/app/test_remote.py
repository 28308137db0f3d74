"""The game's end of the panel, with a script at the other end of the pipes."""

import os
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import msgspec
import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app import remote
from app.court import Court
from app.inspector import Inspector
from app.memory import Memory
from app.session import Session
from app.source import Choice
from engine.errors import UserError
from games.file import load_game
from tracking.player import list_players, load_player
from ui.panel.messages import (
    PLAYER,
    Ask,
    ChoosePlayer,
    Connect,
    Keep,
    Prefer,
    SaveWorld,
    Set,
    State,
    Use,
    Watch,
)

RELAY = """
import sys
with open(sys.argv[1], "rb") as asks, open(sys.argv[2], "ab", buffering=0) as states:
    for line in asks:
        sys.stdout.buffer.write(line)
        sys.stdout.flush()
        states.write(sys.stdin.buffer.readline())
"""
NESTED = """
object = [
    { name = "floor", type = "floor", size = [6, 6] },
    { name = "ball", type = "ball", position = [2, 3, 0] },
    { name = "frame", type = "group", shared = true },
    { name = "board", type = "wall", size = [1, 1], parent = "frame" },
    { name = "left", type = "instance", of = "frame", transforms = [{ position = [-2, 1, 0] }] },
]
"""


def until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture
def session():
    with closing(Session(Choice(), None, Memory())) as session:
        yield session


@pytest.fixture
def stage(session):
    return SimpleNamespace(session=session, report=[], court=None, play=None)


@pytest.fixture
def start(stage, monkeypatch):
    """Opens a Remote whose panel is this program."""
    with closing(remote.Remote(stage)) as end:

        def start(program, *arguments):
            monkeypatch.setattr(remote, "PANEL", (sys.executable, "-c", program, *arguments))
            end.open()
            return end

        yield start


@pytest.fixture
def ask(start, tmp_path):
    asks, states = tmp_path / "asks", tmp_path / "states"
    if sys.platform == "win32":
        pytest.skip("needs a named pipe")
    os.mkfifo(asks)
    end = start(RELAY, asks, states)
    with asks.open("wb", buffering=0) as pipe:

        def ask(action=None, *sheets, page=""):
            states.write_bytes(b"")
            pipe.write(msgspec.json.encode(Ask(page, sheets, action)) + b"\n")
            until(lambda: (end.poll(), states.read_bytes().endswith(b"\n"))[1])
            return msgspec.json.decode(states.read_bytes(), type=State)

        yield ask


@pytest.fixture
def nested(session, tmp_path):
    (tmp_path / "nested.toml").write_text(NESTED)
    return session.start(load_game(str(tmp_path / "nested.toml")))


def test_an_edit_is_pending_until_the_next_tick_and_its_recording_verifies(session, ask, backwall, tmp_path):
    match = session.start(load_game("squash"))
    session.record(match, tmp_path / "a.mcap")
    waiting = ask(Set("room", "gravity", "1.62"), "room").sheets["room"]
    assert (waiting.values["gravity"], waiting.pending, match.game.world.file.gravity) == (
        1.62,
        ("gravity",),
        9.81,
    )
    ask(Set("blue", "velocity", ["0", "5", 0]))
    ask(Set("tracking", "delay_s", "0.05"))
    for _ in range(60):
        match.tick()
    sheets = ask(None, "room", "blue").sheets
    assert (sheets["room"].values["gravity"], sheets["room"].pending) == (1.62, ())
    assert sheets["blue"].values["position"][1] > 1 and match.game.rig.settings.delay_s == 0.05
    session.finish()
    assert "the same" in backwall("replay", "a.mcap", "--verify", "--headless").stderr


def test_the_bar_gives_the_score_that_each_kind_of_game_has(session, ask):
    scores = []
    for name in ("squash", "racquetball", "bullseye"):
        session.start(load_game(name)).tick()
        scores.append(ask().score)
    assert scores == ["Rally 0, best 0", "Points 0-0, games 0-0", "Score 0, best 0"]


def test_a_wrong_value_is_refused_with_its_reason_and_posts_nothing(session, ask, monkeypatch):
    session.start(load_game("squash"))
    monkeypatch.setattr(session, "post", pytest.fail)
    for name, key, value, reason in [
        ("blue", "radius", "-3", "must be a number from 0.001 to 10000 m"),
        ("blue", "radius", "nan", "must be a number from 0.001 to 10000 m"),
        ("blue", "position", [0, "x", 0], "number 2 must be a number"),
        ("blue", "kind", "golf", "choose from racquetball, squash"),
        ("blue", "shared", "true", 'this would take "blue" out'),
        ("blue", "name", "red", '"blue" has no property'),
        ("blue", "parent", "nobody", "no group has that name"),
        ("game", "wall", "nowhere", "no object has that name"),
        ("game", "seed", "1" + "0" * 30, "a number of over 18 digits"),
        ("gone", "radius", 1, '"gone" has no property'),
        (PLAYER, "height_m", "tall", "must be a length such as"),
        (PLAYER, "height_m", "175", "must be a number from 0.8 to 2.5 m; a number with no unit"),
    ]:
        assert ask(Set(name, key, value)).refusal.startswith(reason)


def test_an_edit_is_checked_against_those_that_are_still_pending(nested):
    inspector = Inspector(nested)
    inspector.edits("game", "high", [0, 6, 6])
    with pytest.raises(UserError, match="must exceed low"):
        inspector.edits("game", "low", [0, 0, -6])


def test_a_new_velocity_leaves_a_flying_ball_where_it_is(nested):
    for _ in range(60):
        nested.tick()
    height_m = nested.game.world.position("ball")[1]
    for edit in Inspector(nested).edits("ball", "velocity", [1, 0, 0]):
        nested.post(edit)
    nested.tick()
    assert height_m < 2.9 and nested.game.world.position("ball")[1] == pytest.approx(height_m, abs=0.001)


def test_the_tree_nests_an_instance_and_its_rows_edit_what_is_shared(nested):
    inspector = Inspector(nested)
    rows = {branch.name: (branch.parent, branch.kind) for branch in inspector.tree()}
    assert rows["left"] == ("room", "instance of frame") and rows["left/frame"] == ("left", "group")
    assert rows["left/board"] == ("left/frame", "wall")
    assert [edit.name for edit in inspector.edits("left/board", "colour", "#000000")] == ["board"]
    assert inspector.sheet("left/board").pending == ("colour",)


def plausible(field):
    if field.control == "number":
        low, high = (-10, 10) if field.low is None else (field.low, field.high)
        number = st.integers(int(low), int(high)) if field.whole else st.floats(low, high)
        return number if field.parts == 1 else st.lists(number, min_size=field.parts, max_size=field.parts)
    path = [[0, 0, 1, 0, 0, 0, 0, 1], [1, 1, 1, 0, 0, 0, 0, 1]]
    cell = [{"from": "room", "to": "ball", "do": []}]
    return st.sampled_from(
        field.choices or [None, True, False, "", "floor", "#102030", [], ["a"], path, cell]
    )


@pytest.mark.parametrize("game", ["squash", "racquetball"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.data())
def test_no_edit_that_is_let_through_fails_in_the_tick(session, game, chance):
    match = session.start(load_game(game))
    inspector = Inspector(match)
    for _ in range(4):
        name = chance.draw(
            st.sampled_from(["game", match.game.ball, *(row.name for row in inspector.tree())])
        )
        field = chance.draw(st.sampled_from(inspector.sheet(name).fields))
        try:
            edits = inspector.edits(name, field.key, chance.draw(plausible(field)))
        except UserError:
            continue
        for edit in edits:
            match.post(edit)
        assert all(match.tick() for _ in range(3)) and not inspector.sheet(name).pending


def test_a_saved_world_is_offered_and_the_calibrations_report_stays(session, ask, stage):
    stage.court = Court(session.start(load_game("squash")), session.memory, "")
    stage.report = ["Saved as Kim", "Forearm: 26.0 +/- 1.0 cm"]
    ask(Set("room", "gravity", "1.62"))
    saved = ask(SaveWorld())
    mine = saved.lists.games[-1]
    assert (saved.news, saved.report) == (f"Saved as {mine.name}", tuple(stage.report))
    assert load_game(mine.name).gravity == 1.62 and not ask().news


def test_profiles_are_made_measured_and_never_overwritten(ask):
    ask(ChoosePlayer("Kim", new=True))
    ask(Set(PLAYER, "height_m", "160 cm"))
    assert "already a profile" in ask(ChoosePlayer("kim ", new=True)).refusal
    assert "cannot name a player" in ask(ChoosePlayer("a/b", new=True)).refusal
    assert ask(ChoosePlayer("Sam", new=True)).sheets[PLAYER].values["height_m"] is None
    assert ask(ChoosePlayer("Kim")).sheets[PLAYER].values["height_m"] == 1.6
    assert list_players() == ["Kim", "Sam"] and load_player(None).height_m == 1.6


def test_an_opponents_level_reaches_a_match_but_not_a_game_played_alone(session, ask):
    match = session.start(load_game("racquetball"))
    assert ask(Prefer("opponent", "5")).preferred["opponent"] == "5"
    match.tick()
    alone = session.start(load_game("squash"))
    ask(Prefer("opponent", "4"))
    alone.tick()
    assert (match.game.rules.opponent, alone.game.rules.opponent, session.opponent) == (5, None, 4)


def test_a_plainly_wrong_tracker_leaves_the_one_in_use_alone(session, ask):
    source = session.source
    assert "NAME@HOST" in ask(Connect("vrpn:nothing")).refusal
    assert '"fast" is not a rate' in ask(Connect("fastrak:none", {"baud": "fast"})).refusal
    assert "always in use" in ask(Use("hand", False)).refusal
    assert session.source is source


def test_the_game_under_way_is_kept_when_it_ends(session, ask):
    match = session.start(load_game("squash"))
    session.record(match, None)
    match.tick()
    (take,) = ask(page="Recordings").lists.takes
    assert "still being recorded" in ask(Watch(take.path), page="Recordings").refusal
    assert ask(page="Recordings").lists is None
    ask(Keep(take.path), page="Recordings")
    session.finish()
    (take,) = ask(page="Recordings").lists.takes
    assert take.kept and not take.running


def test_a_panel_that_floods_and_never_listens_does_not_hold_the_game_up(session, start):
    session.start(load_game("squash"))
    line = msgspec.json.encode(Ask("", ("blue", "game"), Set("room", "gravity", 1))).decode()
    end = start(f"for _ in range(10**6): print({line!r})")
    until(end.poll)
    answered = sum((time.sleep(0.001), end.poll())[1] for _ in range(500))
    assert answered < 100  # then its pipe is full, and it gets no more turns


@pytest.mark.parametrize("said", ["'no message'", "'[' * 10**5", "'x' * 10**7"])
def test_a_panel_that_talks_nonsense_is_ended(start, said):
    before = set(psutil.Process().children())
    end = start(f"import time; print({said}, flush=True); time.sleep(60)")
    (panel,) = set(psutil.Process().children()) - before
    until(lambda: end.poll() or not panel.is_running())
    assert not panel.is_running()


def test_a_python_without_tk_is_a_clear_error(start):
    end = start(
        "import sys, runpy; sys.modules['_tkinter'] = None; runpy.run_module('ui.panel', run_name='__main__')"
    )
    with pytest.raises(UserError, match=r"needs Python's Tk.*python3-tk"):
        until(end.poll)
