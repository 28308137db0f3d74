"""`backwall host`, as people use it."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import soundfile
import trimesh

from app.club.courts import game_in
from app.hub import inspector, keys
from app.hub.options import Hosting
from app.hub.serving import _public, serve
from backwall import Agent, UserError
from benchmarks.fuzzing.mutations import mutated
from benchmarks.fuzzing.online import replies
from benchmarks.hosting import hall, hosted
from engine.events import AddObject, EnterRoom, MoveObject, RemoveObject, SetCell, SetProperty
from engine.network import link, news
from engine.network.certificates import Authority
from engine.network.client import Client
from engine.network.invitation import Invitation, load_invitation
from engine.network.journal import Journal
from engine.network.link import Address, free_address, parse_address
from engine.network.room import Room
from engine.properties import as_tables, checked
from engine.world.editing import undoing
from engine.world.world import World
from games.file import GameFile
from tests.conftest import ROOT
from tests.systems import unix_only

WORLD = """
name = "Club"
room = [{ name = "Hall" }, { name = "Cöurt 1/*" }]
type = [{ name = "gong", type = "sound", sound = "./gong.wav" }]
object = [
    { name = "floor", type = "floor", size = [80, 80] },
    { name = "door", type = "portal", to = "Cöurt 1/*", position = [0, 1.1, -2] },
    { name = "statue", type = "solid", model = "models/box.gltf", position = [5, 1, 5] },
    { name = "bell", type = "sound", sound = "bell.wav" },
    { name = "ball", type = "ball", position = [0, 1, 0] },
    { name = "boards", type = "floor", size = [6, 12], room = "Cöurt 1/*" },
]
"""
HERE = [Address("127.0.0.1", 7000)]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "models").mkdir()
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.creation.box().scene()).items():
        (folder / "models" / name.replace("model.gltf", "box.gltf")).write_bytes(content)
    soundfile.write(folder / "bell.wav", np.zeros(4800), 48000)
    soundfile.write(folder / "gong.wav", np.zeros(2400), 48000)
    soundfile.write(folder / "private.wav", np.zeros(4801), 48000)
    (folder / "club.toml").write_text(WORLD, encoding="utf-8")
    return folder / "club.toml"


@pytest.fixture(scope="module")
def hub(world, tmp_path_factory):
    with hosted(tmp_path_factory.mktemp("hub"), world, "--link", free_address(), seats=6) as first:
        key = first.folder / "state" / "hub-2.toml"
        with hosted(tmp_path_factory.mktemp("second"), world, "--hub-key", key):
            yield first


def until(condition, *clients):
    heard, give_up_s = [], time.perf_counter() + 90
    while not condition(heard):
        assert time.perf_counter() < give_up_s, heard
        heard += [item for client in clients for item in client.poll(time.perf_counter())]
        time.sleep(0.01)
    return heard


@unix_only
def test_the_folder_holds_one_private_invitation_for_each_seat_and_nothing_else(hub):
    files = sorted((hub.folder / "invitations").iterdir())
    assert files == [hub.invitation(seat) for seat in range(1, 7)]
    assert all(path.stat().st_mode & 0o077 == 0 for path in (*files, hub.folder / "state" / "keys.json"))
    listening = [c.laddr for c in psutil.Process(hub.process.pid).net_connections("inet") if not c.raddr]
    assert listening == [tuple(hub.address)]


def test_a_world_edited_together_is_the_same_for_all_and_outlasts_a_killed_hub(hub, tmp_path):
    with (
        Agent(hub.invitation(1)) as ann,
        Client(load_invitation(hub.invitation(3)), downloads=tmp_path) as bo,
    ):
        bo.enter()
        heard = until(lambda _: bo.connected, bo)
        shown = World(checked(heard[0].world, GameFile, "room"))  # so its model and its sound are here
        assert "boards" not in shown.leaves and not list(tmp_path.rglob("private.wav"))
        assert (ann.room.grid.cells, ann.room.grid.cell_m) == ((10, 10), 8)
        before = shown.file
        trial = shown.copy()
        trial.apply(RemoveObject("statue"))
        edits = [
            AddObject({"name": "new", "type": "ball"}),
            AddObject({"name": "another", "type": "gong"}),
            MoveObject("new", (1.0, 2.0, 3.0)),
            SetCell("floor", "new", ()),
            SetProperty("room", "gravity", 1.6),
            RemoveObject("statue"),
            undoing(before, trial.file),
        ]
        for edit in edits:
            ann.edit(edit)
        for item in until(lambda _: not ann.waiting and bo.room.state == ann.room.state, ann, bo):
            assert not isinstance(item, news.Refused), item
        for edit in edits:
            shown.apply(edit)
        assert bo.room.world == as_tables(shown.file) | {"folder": ""}

        children = psutil.Process(hub.process.pid).children()
        hub.kill()
        hub.start()
        assert children and all(not c.is_running() or c.status() == "zombie" for c in children)
        with Agent(hub.invitation(5)) as cy:
            assert cy.room.world == bo.room.world
        until(lambda _: ann.connected and bo.connected, ann, bo)


@unix_only
def test_an_agent_goes_to_a_room_of_the_other_hub_and_a_stopped_client_harms_nobody(hub):
    arguments = f"{str(hub.invitation(4))!r}, room='Cöurt 1/*'"
    stuck = f"import backwall; agent = backwall.Agent({arguments}); agent.lock('x'); agent.wait(200)"
    with (
        Agent(hub.invitation(1), room="Cöurt 1/*") as ann,
        subprocess.Popen([sys.executable, "-c", stuck], cwd=ROOT) as other,
    ):
        try:
            until(lambda _: ann.room.owner("x") == 4, ann)
            other.send_signal(signal.SIGSTOP)
            ann.lock("y")
            assert ann.settle().owner("y") == 1 and ann.room.grid.cells == (1, 1)
        finally:
            other.kill()
        until(lambda _: ann.room.owner("x") is None, ann)


def test_the_guide_gives_a_tour(hub):
    guide = ROOT / "examples" / "tour_guide.py"
    assert len(guide.read_text().splitlines()) < 50
    command, environment = [sys.executable, guide, hub.invitation(2)], {**os.environ, "PYTHONPATH": str(ROOT)}
    with Agent(hub.invitation(1), "Ann") as ann, subprocess.Popen(command, env=environment) as process:
        try:
            until(
                lambda _: any(person.name == "Guide" and person.avatar for person in ann.room.people()), ann
            )
            ann.say("A tour, please")
            until(
                lambda heard: any(
                    "leads to Cöurt 1/*" in (getattr(item, "text", "") or "") for item in heard
                ),
                ann,
            )
            assert ann.room.person(2).position[2] == pytest.approx(-0.5, abs=0.2)
        finally:
            process.kill()


def test_revoking_puts_a_seat_out_and_writes_it_a_new_invitation(hub, backwall):
    old = hub.invitation(5).read_text()
    with pytest.raises(UserError, match="revoked seat-5"), Agent(hub.invitation(5)) as agent:
        backwall("host", "--state", hub.folder / "state", "--revoke", "Seat-5")
        agent.wait(60)
    until(lambda _: hub.invitation(5).read_text() != old)
    with Agent(hub.invitation(5)) as agent:
        assert agent.connected


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (SetProperty("bell", "sound", "private.wav"), "does not serve"),
        (SetProperty("room", "folder", "/"), "cannot be set"),
        (SetProperty("room", "game", {"court": "squash-match"}), "only in the world file"),
        (SetProperty("ball", "parent", "nothing"), "no group has that name"),
        (SetProperty("ball", "mass", float("nan")), "must be a number"),
        (EnterRoom("Hall"), "not an edit"),
    ],
)
def test_the_hub_refuses_an_edit_that_would_break_the_room_or_reach_outside_it(world, edit, complaint):
    rooms, folder = inspector.load(str(world), 10, False)
    with pytest.raises(UserError, match=complaint):
        inspector.edit(rooms["Hall"].world, edit, folder, set(rooms["Hall"].files))


def test_a_room_is_a_court_by_its_portals_tag_or_its_own_match_and_never_by_its_name(tmp_path):
    (path := tmp_path / "home.toml").write_text("""
        room = [{ name = "Garage" }, { name = "Squash bar" }, { name = "Annexe" }]
        game = { court = "racquetball", match = { sport = "racquetball", points = [3] } }
        object = [{ name = "door", type = "portal", to = "Annexe", tags = ["squash-court"] }]
    """)
    states = inspector.load(str(path), 10, False)[0]
    assert [state.game for state in states.values()] == ["racquetball", "", "squash-match"]
    client = SimpleNamespace(rooms=states, courts={"Annexe": "squash-match"}, folder=None)
    garage, annexe = (game_in(client, Room(name, states[name])) for name in ("Garage", "Annexe"))
    assert (garage.game.match.points, annexe.game.match.sport) == ((3,), "squash")


def test_the_computer_needs_a_court_and_a_seat_of_its_own(tmp_path):
    keys.save_keys(tmp_path, keys.Keys(authority=Authority.create(), seats=1))
    hosting = partial(Hosting, str(hall(tmp_path)), "127.0.0.1:0", state=tmp_path, opponent=2, seconds=0)
    for seats, complaint in ((1, "--seats 2 or more"), (None, "--seats 2 or more"), (2, "no court for two")):
        with pytest.raises(UserError, match=complaint):
            serve(hosting(seats=seats))


def test_a_spoilt_message_from_the_hub_is_dropped_or_named():
    chance = random.Random(1)
    for good, ways, read in replies():
        read(good)
        for _ in range(30):
            with suppress(UserError):
                read(mutated(good, ways, chance))


def test_invitations_are_kept_while_they_hold_and_nothing_else_is_overwritten(tmp_path):
    club, folder = keys.Keys(authority=Authority.create(), seats=2), tmp_path / "out"
    keys.deliver(keys.due_invitations(folder, club, HERE, False), tmp_path)
    assert keys.due_invitations(folder, club, HERE, False) == {}
    assert len(keys.due_invitations(folder, club, [Address("127.0.0.1", 7001)], False)) == 2
    (folder / "seat-3.toml").write_text("my notes")
    keys.withdraw_spares(folder, keys.Keys(authority=club.authority, seats=1))
    assert sorted(path.name for path in folder.iterdir()) == ["seat-1.toml", "seat-3.toml"]
    (folder / "seat-2.toml").write_text("my notes")
    with pytest.raises(UserError, match="--force"):
        keys.due_invitations(folder, club, HERE, False)
    assert list(keys.due_invitations(folder, club, HERE, True)) == [folder / "seat-2.toml"]


def test_an_invitation_survives_the_post_or_says_what_is_wrong(tmp_path):
    club, path = keys.Keys(authority=Authority.create(), seats=1), tmp_path / "seat-1.toml"
    (invitation,) = keys.due_invitations(tmp_path, club, HERE, False).values()
    text = invitation.as_text()
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_invitation(path) == invitation
    for damaged, complaint in (
        (text.replace("MIIB", "MIIC"), "damaged"),
        (text.replace("127.0.0.1:7000", "nowhere"), "ADDRESS:PORT"),
        (text.replace("version = 1", "version = 2"), "version"),
        (keys.hub_key(club.authority, HERE, 1).as_text(), "not of a seat"),
        (WORLD, "not an invitation"),
    ):
        path.write_text(damaged, encoding="utf-8")
        with pytest.raises(UserError, match=complaint):
            load_invitation(path)


def test_two_hubs_cannot_share_a_folder_and_a_damaged_one_is_left_alone(hub, tmp_path):
    with pytest.raises(UserError, match="another hub is using it"):
        Journal(hub.folder / "state" / "rooms.sqlite")
    (path := tmp_path / "rooms.sqlite").write_text("not a database" * 100)
    with pytest.raises(UserError, match="not a database"):
        Journal(path)
    assert path.read_text() == "not a database" * 100


def test_a_guest_whose_invitation_is_for_the_hosts_own_computer_is_told_so(monkeypatch):
    monkeypatch.setattr(link, "connect", partial(link.connect, wait_s=0))
    with socket.socket() as deaf, pytest.raises(UserError, match="host for the network"):
        deaf.bind((link.LOOPBACK, 0))
        hubs = (str(Address(*deaf.getsockname())),)
        Client(Invitation(hubs=hubs, identity=Authority.create().issue("seat-1.0")))


def test_addresses_as_people_type_them():
    typed = ["7000", ":7000", " LocalHost:1 ", "[::1]:2"]
    assert [str(parse_address(text, "")) for text in typed] == [
        *["127.0.0.1:7000"] * 2,
        "localhost:1",
        "[::1]:2",
    ]
    for text in ("", "host", "host:99999", "host:1#iface=x", "tcp/host:1"):
        with pytest.raises(UserError, match="ADDRESS:PORT"):
            parse_address(text, "--listen")
    assert _public(Address("0.0.0.0", 7), "club.example") == ("club.example", 7)
