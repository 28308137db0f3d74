"""Events, locks and edits, between real clients and a hub."""

import random
from concurrent.futures import Future

import msgspec
import pytest

from engine.errors import UserError
from engine.events import SetProperty
from engine.network import news
from engine.network import protocol as wire
from engine.network.state import MAX_KEPT
from tests.engine.network.club import Club, set_property, two_rooms


class Hit(msgspec.Struct):
    number: int
    speed: float = 0.0


class Wave(msgspec.Struct, tag="wave"):
    pass


@pytest.fixture
def club(tmp_path):
    with Club(tmp_path) as club:
        yield club


def hits(club, client):
    return [(item.seat, item.event.number) for item in club.heard(client, news.Received)]


def shown(club, client):
    """The world of an application that follows the rule: rebuild on Reset, apply on Edited."""
    for item in club.heard(client, news.Reset | news.Edited):
        if isinstance(item, news.Reset):
            world = item.world
        elif item.edit.value != "bad":
            world = set_property(world, item.edit)
    return world


def lossy(client, luck, share):
    """Loses that share of the messages each way."""
    send, read = client.connection.send, client.connection._read
    client.connection.send = lambda *request: luck.random() < share or send(*request)
    client.connection._read = lambda *ring: (message for message in read(*ring) if luck.random() >= share)


def test_everybody_gets_every_event_once_and_in_one_order_though_messages_are_lost(club):
    clients = [club.join(seat) for seat in (1, 2, 3)]
    for client in clients:
        client.subscribe(Hit)
        lossy(client, random.Random(client.seat), 0.1)
    for number in range(25):
        for client in clients:
            client.send(Hit(number))
        club.step()
    club.settle()
    order = hits(club, clients[0])
    assert hits(club, clients[1]) == hits(club, clients[2]) == order
    for client in clients:
        assert [number for seat, number in order if seat == client.seat] == list(range(25))


def test_streams_go_to_subscribers_and_private_events_to_one_seat_alone(club):
    ann, bo, cy = (club.join(seat) for seat in (1, 2, 3))
    bo.subscribe(Hit, Wave)
    cy.subscribe(Hit)
    on_the_wire, take = [], cy._here.take
    cy._here.take = lambda message, now_s: (on_the_wire.append(wire.encode(message)), take(message, now_s))
    ann.send(Hit(1, 0.1))
    ann.send(Hit(0x5EC2E7), to=2)
    ann.send(Wave())
    ann.send(Hit(3), to=5)
    ann._act(wire.Post("Hit", wire.encode({"number": "not one"})))
    club.settle()
    assert [item.event for item in club.heard(bo, news.Received)] == [Hit(1, 0.1), Hit(0x5EC2E7), Wave()]
    assert hits(club, cy) == [(1, 1)]
    assert [item.reason for item in club.heard(ann, news.Refused)] == ["nobody in this room has seat 5"]
    replayed = (
        club.hubs[1]
        .rooms["hall"]
        .missed(
            3,
            club.hubs[1].rooms["hall"]._journal._database.execute("select after from entries").fetchone()[0],
        )
    )
    assert b"\x5e\xc2\xe7" not in b"".join(on_the_wire) + wire.encode(replayed)


def test_a_late_client_finds_people_locks_edits_and_the_last_of_each_kept_key(club):
    ann = club.join(1, name="Änn <b>", colour="#123456")
    ann.lock("red", "mass")
    ann.edit(SetProperty("green", "colour", "#ffffff"))
    for number in range(MAX_KEPT + 3):
        ann.send(Hit(number), keep=str(number))
    ann.send(Hit(-1), keep="5")
    club.settle()
    room = club.join(2).room
    assert room.people()[0][:3] == (1, "Änn <b>", "#123456")
    assert (room.owner("red", "mass"), room.owner("green", "colour")) == (1, None)
    assert room.world["object"][1]["colour"] == "#ffffff"
    kept = room.kept(Hit)
    assert len(kept) == MAX_KEPT and "2" not in kept and list(kept.items())[-1] == ("5", (1, Hit(-1)))


def test_a_snapshot_that_was_asked_for_twice_repeats_nothing(club):
    ann = club.join(1)
    ann.subscribe(Hit)
    ann.connection.send(1, wire.Fetch("hall", None))
    ann.send(Hit(1))
    club.settle()
    assert hits(club, ann) == [(1, 1)] and len(club.heard(ann, news.Reset)) == 1


def test_of_two_who_act_before_the_grant_the_loser_is_corrected(club):
    clients = ann, bo = club.join(1), club.join(2)
    for client in clients:
        client.lock("red", "colour")
        client.edit(SetProperty("red", "colour", f"by {client.seat}"))
        club.news[client] += client.poll(club.now_s)
        assert shown(club, client)["object"][0]["colour"] == f"by {client.seat}"
    club.settle()
    winner, loser = clients if ann.holds("red", "colour") else clients[::-1]
    assert not loser.holds("red", "colour") and club.heard(loser, news.Refused)
    assert not club.heard(winner, news.Refused)
    assert shown(club, ann) == shown(club, bo) == ann.room.world
    assert ann.room.world["object"][0]["colour"] == f"by {winner.seat}"

    loser.lock("red", "mass")  # another component of the same object
    loser.lock("red")  # all of it
    club.settle()
    assert loser.holds("red", "mass") and not loser.holds("red")


def test_what_applications_show_ends_the_same_after_any_race_of_edits(club):
    luck, clients = random.Random(4), [club.join(seat) for seat in (1, 2, 3)]
    for number in range(150):
        client, name, key = (
            luck.choice(clients),
            luck.choice(["red", "blue"]),
            luck.choice(["mass", "colour"]),
        )
        if luck.random() < 0.2:
            luck.choice([client.lock, client.unlock, client.unlock])(name, key)
        else:
            client.edit(SetProperty(name, key, luck.choice([number] * 9 + ["bad"])))
        if luck.random() < 0.3:
            club.step()
        if number % 15 == 14:
            club.settle()
            club.step()
            assert all(shown(club, client) == club.hubs[1].rooms["hall"].state.world for client in clients)


def test_an_edit_that_is_slow_to_check_holds_up_only_its_senders_later_actions(club):
    ann, bo = club.join(1), club.join(2)
    bo.subscribe(Hit)
    club.hubs[1].rooms["hall"]._editor = lambda *_: outcome
    outcome = Future()
    ann.edit(SetProperty("red", "mass", 2))
    ann.send(Hit(1))
    club.until(lambda: bo.room.owner("red", "mass"))
    bo.send(Hit(2))
    club.until(lambda: hits(club, bo))
    outcome.set_exception(UserError("too heavy"))
    club.settle()
    assert hits(club, bo) == [(2, 2), (1, 1)] and club.heard(ann, news.Refused)[0].reason == "too heavy"


@pytest.mark.parametrize("how", ["leaves", "loses its link", "hangs"])
def test_locks_are_freed_when_their_owner(club, how):
    ann, bo = club.join(1), club.join(2)
    ann.lock("red")
    club.settle()
    if how == "leaves":
        ann.enter("court")
    else:
        club.clients.remove(ann)
        if how == "hangs":
            club.hubs[1].rooms["hall"].stay(1, club.now_s - wire.ABSENT_S)
        else:
            ann.connection.close()
            ann.connection.send = lambda *_: None
    club.until(lambda: club.heard(bo, news.Left))
    assert bo.room.owner("red") is None
    if how == "hangs":
        bo.subscribe(Hit)
        ann.send(Hit(7))
        club.clients.append(ann)
        club.until(lambda: hits(club, bo) == [(1, 7)])
        assert not ann.holds("red")


def test_a_restarted_hub_has_the_edits_and_locks_and_loses_no_event(club, monkeypatch):
    monkeypatch.setattr("engine.network.sequencer.CHECKPOINT_ENTRIES", 4)
    ann, bo = club.join(1), club.join(2)
    bo.subscribe(Hit)
    ann.lock("red")
    for mass in range(7):
        ann.edit(SetProperty("red", "mass", mass))
    club.settle()
    club.stop()
    ann.send(Hit(1))
    club.until(lambda: not ann.connected)
    assert not ann.holds("red")
    club.start()
    assert club.hubs[1].rooms["hall"].state.world["object"][0]["mass"] == 6
    club.settle()
    assert hits(club, bo) == [(1, 1)] and ann.holds("red")


def test_clients_follow_a_hub_that_comes_back_with_another_world(club):
    ann = club.join(1)
    ann.edit(SetProperty("red", "mass", 5))
    club.settle()
    club.stop()
    club.premises = lambda: two_rooms(objects=[{"name": "new"}])
    club.start()
    club.settle()
    assert shown(club, ann) == {"object": [{"name": "new"}]}
    assert club.hubs_room(ann).renewed


def test_files_and_large_snapshots_come_by_their_hash_and_only_once(tmp_path):
    model, luck = tmp_path / "statue.glb", random.Random(1)
    model.write_bytes(luck.randbytes(3 * wire.PIECE_BYTES + 5))
    objects = [{"name": luck.randbytes(8).hex()} for _ in range(12_000)]
    with Club(tmp_path, lambda: two_rooms([model], objects=objects)) as club:
        ann = club.join(1, downloads=tmp_path / "downloads")
        assert (ann.folder / "models/statue.glb").read_bytes() == model.read_bytes()
        assert ann.room.world == {"object": objects}
        bo = club.join(2, downloads=tmp_path / "downloads")
        assert bo.connection.received_bytes < ann.connection.received_bytes - 2 * wire.PIECE_BYTES

        model.write_bytes(b"another")
        with pytest.raises(UserError, match=r"statue\.glb.* has changed"):
            club.join(3, downloads=tmp_path / "elsewhere")


def test_an_edit_too_large_for_one_message_arrives_as_a_snapshot(tmp_path):
    with Club(tmp_path, lambda: two_rooms(objects=[{"name": "red", "notes": "x" * 100_000}])) as club:
        ann, bo = club.join(1), club.join(2)
        ann.edit(SetProperty("red", "mass", 2))
        club.settle()
        assert shown(club, ann) == shown(club, bo) and bo.room.world["object"][0]["mass"] == 2


def test_linked_hubs_share_out_the_rooms_and_the_seats(tmp_path):
    with Club(tmp_path, hubs=2) as club:
        assert [list(hub.rooms) for hub in club.hubs.values()] == [["hall"], ["court"]]
        club.until(lambda: club.hubs[2].revoked)
        ann, bo = club.join(1, "court", (1, 1), hub=1), club.join(2, "hall", (5, 5), hub=2)
        bo.subscribe(Hit)
        bo.watch("court")
        club.until(lambda: bo.watched("court") and bo.watched("court").person(1).avatar)
        ann.send(Hit(1))
        club.until(lambda: hits(club, bo) == [(1, 1)] and bo.rooms == {"hall": 1, "court": 1})

        club.clients.remove(bo)
        club.hubs[1].reseat([0, 1, 0, 0, 0, 0])
        club.until(lambda: club.hubs[2].revoked[1] == 1)
        assert club.join(2, "court", hub=2, revoked=1).room.people()[-1].seat == 2


def test_a_client_whose_hub_goes_connects_to_another(tmp_path):
    with Club(tmp_path, hubs=2) as club:
        club.until(lambda: club.hubs[2].revoked)
        ann = club.join(1, hub=2)
        ann.subscribe(Hit)
        club.stop(2)
        ann.send(Hit(1))
        club.until(lambda: hits(club, ann) == [(1, 1)])


def test_after_a_restart_nobody_is_in_two_rooms(tmp_path):
    with Club(tmp_path) as club:
        gone = club.join(1, "court")
        club.stop()
        gone.close()
        club.clients.clear()
        club.start()
        assert list(club.hubs[1].rooms["court"].state.members) == [1]
        club.join(1, "hall")
        assert club.hubs[1].people == 1
