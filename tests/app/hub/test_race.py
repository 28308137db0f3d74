"""Twenty clients in five processes race for locks, through joins, kills and a killed hub."""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack

from benchmarks.hosting import hall, hosted
from engine.network.client import Client
from engine.network.invitation import load_invitation
from engine.network.protocol import digest_of, encode
from tests.app.hub.racer import BALLS, count
from tests.conftest import ROOT

FIRST_COUNT = 0x2050FF  # a ball's default colour


def test_they_end_with_one_state_and_there_are_never_two_owners(tmp_path):
    with ExitStack() as stack:
        hub = stack.enter_context(hosted(tmp_path, hall(tmp_path), seats=21))
        judge = stack.enter_context(Client(load_invitation(hub.invitation(21))))
        judge.watch("Hall")

        def start(group):
            seats = [str(seat) for seat in range(4 * group + 1, 4 * group + 5)]
            racers = subprocess.Popen(
                [sys.executable, "-m", "tests.app.hub.racer", tmp_path, *seats], cwd=ROOT
            )
            stack.enter_context(racers)
            stack.callback(racers.kill)
            return racers

        def until(condition):
            give_up_s = time.monotonic() + 200
            while not ((room := judge.watched("Hall")) and condition(room)):
                assert time.monotonic() < give_up_s, "it never happened"
                judge.poll(time.monotonic())
                time.sleep(0.01)
            return room

        def race(people):
            counts = lambda room: sum(count(room.world, ball) for ball in BALLS)  # noqa: E731
            before = counts(until(lambda room: len(room.people()) == people))
            until(lambda room: counts(room) > before + 20)

        def kill_an_owner():
            room = until(lambda room: room.state.locks)
            groups[group := (next(iter(room.state.locks.values())) - 1) // 4].kill()
            return group

        groups = [start(group) for group in range(4)]
        race(16)
        groups.append(start(4))
        killed = kill_an_owner()
        race(16)
        groups[killed] = start(killed)
        race(20)
        hub.kill()
        groups[0].kill()  # unseen by any hub; its seats are taken over
        hub.start()
        groups[0] = start(0)
        race(20)
        (tmp_path / "stop").touch()
        states = [tmp_path / f"{seat}.state" for seat in range(1, 21)]
        room = until(
            lambda room: (
                not room.state.locks
                and {path.exists() and path.read_text() for path in states} == {digest_of(encode(room.state))}
            )
        )

    order, corrections = {}, 0
    for log in tmp_path.glob("*.*.log"):
        for line in map(json.loads, log.read_text().split("\n")[:-1]):
            if "corrected" in line:
                corrections += 1
            else:
                assert order.setdefault(line["number"], line) == line
    owners, edits = {}, Counter()
    for _, line in sorted(order.items()):
        if line["kind"] == "Lock":
            assert owners.setdefault(line["ball"], line["seat"]) == line["seat"]
        elif line["kind"] == "Unlock":
            assert owners.pop(line["ball"]) == line["seat"]
        elif line["kind"] == "Gone":
            owners = {ball: seat for ball, seat in owners.items() if seat != line["seat"]}
        elif line["kind"] == "Changed":
            assert owners[line["ball"]] == line["seat"]
            edits[line["ball"]] += line["key"] == "colour"
        assert owners == line["owners"]
    assert {ball: count(room.world, ball) - FIRST_COUNT for ball in BALLS} == edits
    assert corrections and edits.total() > 80
    print(f"{len(order)} entries, {edits.total()} edits, {corrections} corrections")
