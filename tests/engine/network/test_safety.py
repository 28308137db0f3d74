"""A hub of the test's own, and clients that misbehave towards it."""

import contextlib
import random

import pytest

from app.agent import standing
from engine.errors import UserError
from engine.events import SetProperty
from engine.network import link, news
from engine.network import protocol as wire
from engine.network.avatar import AVATAR_BYTES, pack
from engine.network.certificates import Authority
from engine.network.client import WELCOME_S, Client
from engine.network.transfer import Folder
from tests.engine.network.club import Club
from tests.engine.network.test_order import Hit, hits


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path) as club:
        yield club


def test_a_link_needs_the_same_authority_at_both_ends_and_a_seat_cannot_be_a_router():
    authority, address = Authority.create(), link.free_address()
    seat = authority.issue("seat")
    with link.serve(address, authority.issue("hub", listens=True)):
        link.connect(address, seat).close()
        stranger = Authority.create().issue("seat")
        with pytest.raises(UserError, match="cannot connect"):
            link.connect(address, type(seat)(seat.authority, stranger.certificate, stranger.key), 0)
        with pytest.raises(UserError, match="cannot listen"):
            link.serve(address, seat)
    with link.serve(address := link.free_address(), seat), pytest.raises(UserError, match="cannot connect"):
        link.connect(address, authority.issue("other"), 0)


def test_a_seat_cannot_speak_as_another_or_as_the_hub_nor_hear_what_is_anothers(club):
    ann, bo, cy = (club.join(seat, at=(5, 5)) for seat in (1, 2, 3))
    session = cy.connection._session
    overheard = [
        cy.connection.listen(key) for key in ("to/2/replies", "to/*/nearby", "in/1/1", "seats", "**")
    ]
    for key in ("in/1/1", "in/1/*", "in/**", "**"):
        session.put(key, wire.encode(wire.Say("forged")))
    for key in ("to/2/replies", "to/*/replies"):
        session.put(key, wire.encode(wire.Said(1, "forged")))
    state = bo.room.state
    session.put(
        wire.order_key("hall"), wire.encode(wire.Entry(state.number + 1, 1, state.mark, 1, 0, wire.Gone()))
    )
    session.liveliness().declare_token(wire.alive_key(1, ann._me.visit)).undeclare()
    club.clients.remove(cy)  # it has heard its own forgeries, which never left it
    cy.say("honest")
    club.until(lambda: club.heard(bo, news.Chat))
    ann.send(Hit(1), to=2)
    club.settle()
    assert club.heard(bo, news.Chat) == [news.Chat(3, "honest")] and not club.heard(bo, news.Left)
    for ring in overheard:
        while sample := ring.try_recv():
            key = str(sample.key_expr)
            assert b"forged" in sample.payload.to_bytes() or key.startswith(
                ("to/3/", "in/1/3", "order/", "glass/", "directory")
            )


def test_malformed_messages_harm_nobody(club):
    ann, bo = club.join(1, at=(5, 5)), club.join(2, at=(5, 5))
    luck, visit, hub = random.Random(0), bo._me.visit, club.hubs[1]
    sound = [
        wire.Hello("hall", visit, "Bo", "#000000", False),
        wire.Submit("hall", visit, 1, 0, wire.Change(SetProperty("red", "mass", 2))),
        wire.Submit("hall", visit, 2, 0, wire.Post("Hit", b"\x91" * 2000, None, "key")),
        wire.Submit("court", visit, 3, 0, wire.Unlock("red", "")),
        wire.Fetch("hall", 1 << 62),
        wire.Want("0" * 64, 1 << 62),
        wire.Move(pack(standing(5, 5))),
        wire.Move(b"\xff" * AVATAR_BYTES),
        wire.Speak(b"x"),
        wire.Say("hello"),
    ]
    ann.subscribe(Hit)
    for round in range(3000):
        data = bytearray(wire.encode(luck.choice(sound)))
        for _ in range(luck.randrange(3)):
            data[luck.randrange(len(data))] = luck.randrange(256)
        hub._read(hub._guests[1], bytes(data), club.now_s + round)
        hub.rooms["hall"].deal(club.now_s + round)
    club.clients.remove(bo)
    for data in (b"", b"\x91" * 10_000, bytes(100_000), bytes(1 << 20)):
        bo.connection._session.put("in/1/2", data)
    with contextlib.suppress(UserError):
        bo.connection._session.liveliness().declare_token("alive/2/*").undeclare()
    ann.send(Hit(1))
    club.until(lambda: hits(club, ann) == [(1, 1)])
    assert all(person.name for person in ann.room.people())


def test_a_flood_is_cut_to_its_limits_and_delays_nobody_elses_events(club):
    ann, bo = club.join(1, at=(5, 5)), club.join(2, at=(5, 5))
    ann.subscribe(Hit)
    began_s = club.now_s
    ann.send(Hit(1))
    for _ in range(40):
        for _ in range(50):
            bo.connection.send(1, wire.Say("spam"))
            bo.connection.send(1, wire.Speak(bytes(250)))
        club.step()
    club.until(lambda: hits(club, ann) and club.heard(ann, news.Chat))
    seconds = club.now_s - began_s
    assert len(club.heard(ann, news.Chat)) <= 6 + seconds
    assert len(club.heard(ann, news.Voice)) <= 21 + 20 * seconds


def test_actions_over_the_rate_wait_their_turn(club):
    ann = club.join(1)
    ann.subscribe(Hit)
    began_s = club.now_s
    for number in range(300):
        ann.send(Hit(number))
    club.settle()
    assert hits(club, ann) == [(1, number) for number in range(300)] and club.now_s - began_s > 0.9


def test_a_revoked_seat_is_put_out_and_the_others_carry_on(club):
    ann, bo = club.join(1), club.join(2)
    ann.lock("red")
    bo.lock("blue")
    club.settle()
    club.clients.remove(bo)
    club.hubs[1].reseat([0, 1, 0, 0, 0, 0])
    club.settle()
    assert ann.holds("red") and ann.room.owner("blue") is None
    with pytest.raises(UserError, match="revoked seat-2"):
        club.until(lambda: bo.poll(club.now_s) is None)
    with Client(club.invitation(2)) as again:
        again.enter()
        again.poll(club.now_s)
        club.run(1.5 * wire.BEAT_S)
        with pytest.raises(UserError, match="does not know this key"):
            again.poll(club.now_s + WELCOME_S)
    assert club.join(2, revoked=1).connected


@pytest.mark.parametrize("room", ["hall", "court"])
def test_the_later_of_two_with_one_invitation_has_the_seat(club, room):
    first = club.join(1)
    first.lock("red")
    club.settle()
    club.clients.remove(first)
    second = club.join(1, room)
    assert club.hubs[1].people == 1 and not club.hubs[1].rooms["hall"].state.locks
    with pytest.raises(UserError, match="somebody else has joined as seat-1"):
        club.until(lambda: first.poll(club.now_s) is None)
    first.close()
    first.connection.send = lambda *_: None
    club.run(wire.BEAT_S)
    assert second.connected and not club.heard(second, news.Left)[1:]


def test_a_client_says_what_the_hub_would_drop(club):
    for key, value in (("name", "x" * 33), ("name", "two\nlines"), ("colour", "red")):
        with pytest.raises(UserError, match=f"the {key} is"):
            Client(club.invitation(1), **{key: value})
    ann = club.join(1)
    for mistake in (
        lambda: ann.say("x" * 301),
        lambda: ann.speak(bytes(257)),
        lambda: ann.send(Hit("x" * 5000)),
        lambda: ann.send(Hit(1), to="Bo"),
        lambda: ann.edit(SetProperty("red", "tags", ["x" * 20_000])),
        lambda: ann.enter("attic"),
    ):
        with pytest.raises(UserError):
            mistake()
    assert ann.connected and not ann.waiting


@pytest.mark.parametrize("name", ["../out.glb", "/out.glb", "a/../../out.glb", "..\\out.glb", "C:out.glb"])
def test_a_download_stays_in_its_folder(tmp_path, name):
    with pytest.raises(UserError, match="outside its world"):
        Folder(tmp_path).lacks(name, "0")
