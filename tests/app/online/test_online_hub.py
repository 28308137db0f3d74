"""Online matches through a real hub."""

import time

import psutil
import pytest

from app.online.headless import Pacer, computer_match
from app.online.ledger import holders
from app.online.opponent import keep_company
from app.online.side import Side
from app.online.spectator import Spectator
from backwall import Agent, UserError
from benchmarks.hosting import hosted
from benchmarks.links import short_game
from tests.engine.network.club import Club

SQUASH = short_game("squash-match", difficulty="real")


class Court(Club):
    """Two players, and somebody who watches from the hall."""

    def begin(self):
        matches = [computer_match(SQUASH, 4, seat) for seat in (1, 2)]
        self.games, self.players, self.spectator = [match.game for match in matches], [], None
        for seat, match in enumerate(matches, 1):
            client = self.join(seat, "court")
            self.players.append((client, Side(client, match), Pacer(match)))
        self.watcher = self.join(3, "hall")
        self.watcher.watch("court")
        self.spectator = Spectator(self.watcher, "court", SQUASH)

    def step(self):
        self.now_s += 0.01
        super().step()
        for client, side, pacer in self.players:
            pacer.run(self.now_s)
            side.poll(self.news.pop(client), self.now_s)
        if self.spectator:
            self.seen = self.spectator.poll(self.news.pop(self.watcher), self.now_s)


def test_a_match_outlasts_a_hub_that_stops_in_mid_rally(tmp_path):
    with Court(tmp_path) as court:
        court.begin()
        court.until(lambda: all(game.referee.score.rally >= 2 for game in court.games))
        court.stop()
        court.run(4)
        assert [side.notice for _, side, _ in court.players] == ["Reconnecting to the hub"] * 2
        court.start()
        one, two = (game.referee for game in court.games)
        court.until(
            lambda: sum(one.score.points) == sum(two.score.points) == sum(court.seen.score.points) == 1
        )
        assert one.score.points == two.score.points[::-1] == court.seen.score.points
        assert one.score.rallies == two.score.rallies
        assert court.spectator.seats == (1, 2)


def test_the_hosts_computer_plays_a_lone_visitor_and_makes_way_for_another(tmp_path):
    match = computer_match("squash-match", 4)
    match.game.tick([], [])
    with (
        hosted(tmp_path, "squash-match", "--opponent", 3, seats=3) as hub,
        Agent(hub.invitation(1)) as visitor,
    ):
        sides, pacer = {visitor: Side(visitor, match)}, Pacer(match)

        def play_until(condition):
            give_up_s = time.perf_counter() + 200
            while not condition():
                assert time.perf_counter() < give_up_s, hub.log.read_text()
                pacer.run(time.perf_counter())
                for agent, side in sides.items():
                    side.poll(agent.wait(0.005), time.perf_counter())

        play_until(lambda: match.game.referee.score.rally >= 2)
        assert match.game.referee.score.names == ("seat-1", "Computer, level 3")
        with Agent(hub.invitation(2)) as friend:
            sides[friend] = Side(friend, computer_match("squash-match", 1))
            match.feed.take = lambda: ([], [])  # the visitor puts the racquet down, which ends the rally
            play_until(lambda: holders(visitor.room) == (1, 2))
        with pytest.raises(UserError, match="no court for racquetball; it has Squash match"):
            keep_company(hub.invitation(2), 1, "racquetball")
        children = psutil.Process(hub.process.pid).children()
    assert children
    assert psutil.wait_procs(children, timeout=60)[1] == []
