"""What a primary makes of a frame, and what a node does with it."""

from contextlib import ExitStack, closing
from dataclasses import replace
from unittest.mock import MagicMock

import pygame
import pytest

from app.court import Court
from app.match import demonstration
from app.memory import Memory
from app.session import Session
from app.site.loading import load_site
from app.source import Choice
from app.viewing import Viewing
from app.walls.node import Node
from app.walls.post import Post
from app.walls.scene import Scene, Watching, changes
from app.walls.venue import Venue
from app.walls.where import Where
from engine.events import Sample
from engine.sound.speakers import Placed
from engine.spatial.pose import ORIGIN, Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_turn
from games.file import load_game
from tests.app.walls.rooms import FRONT, write_site
from tracking.player import Player


def test_the_view_follows_the_head_in_a_menu(tmp_path):
    hung, player = Pose((0.4, 2.3, -0.6), from_turn((2.0, 0.7, 0.0))), Player()
    tracker = {"name": "t", "device": "fastrak:COM9", "position": hung.position, "rotation": hung.rotation}
    site = load_site(str(write_site(tmp_path, screen=[FRONT], tracker=[tracker])))
    menu = Court(demonstration(load_game("paddle"), player), Memory(), "").frame()._replace(silent=True)
    with (
        closing(Venue(Post(site, Where(), Viewing(headless=True), None))) as venue,
        closing(Session(Choice(), None, Memory(), None, venue)) as session,
    ):
        session.source.choice = replace(venue.with_tracker(Choice(), None), roles=("hand", "head"))
        live = session.source.live = MagicMock(stations=lambda: ("1", "2"))
        for eye in ((-0.6, 1.3, 0.4), (0.5, 1.7, -0.2)):
            head = compose(Pose(eye, NO_ROTATION), invert(player.head_from_eyes()))
            sensor = compose(invert(hung), compose(head, player.mount("head")))
            live.read.return_value = [Sample(0.0, "2", sensor, 0.0)]
            session.source.pressed()
            assert [event.type for event in venue.events([], menu)] == [pygame.WINDOWEXPOSED]
            venue.send(menu)
            assert venue.scene.watching.eyes.position == pytest.approx(eye)


def test_a_node_with_speakers_sounds_every_contact_once_and_no_still(tmp_path, monkeypatch):
    places = ((-1.0, 2.0, -1.0), (1.0, 2.0, -1.0))
    speakers = [{"name": f"s{n}", "position": place, "computer": "b"} for n, place in enumerate(places)]
    site = write_site(tmp_path, computer=[{"name": "a"}, {"name": "b", "port": 7470}], speaker=speakers)
    court = Court(demonstration(load_game("squash"), Player()), Memory(), "")
    watching = Watching(ORIGIN, Pose((0.3, 1.6, 0.0), NO_ROTATION), volume=1.0)
    scenes = [Scene(court.advance(0.1).snapshot, (), (), watching) for _ in range(40)]
    still = scenes[-1]._replace(watching=watching._replace(volume=None))
    sent = [changes(*pair) for pair in zip([None, *scenes], [*scenes, still], strict=True)]
    follow = MagicMock(ended=False)
    follow.frames.side_effect = [*(sent[n : n + 4] for n in range(0, len(sent), 4)), KeyboardInterrupt]
    monkeypatch.setattr("app.walls.node.Sound", opener := MagicMock())
    with ExitStack() as stack, pytest.raises(KeyboardInterrupt):
        Node(Post(load_site(str(site)), Where(computer="b"), Viewing(), None), stack).follow(follow)
    opener.assert_called_once_with(Placed(places, (0.0, 1.6, 0.0)))
    heard = [call.args for call in opener.return_value.__enter__.return_value.hear.call_args_list]
    contacts = [contact for scene in scenes for contact in scene.snapshot.contacts]
    assert len(heard) == 10 and {ears for _, ears, _ in heard} == {watching.eyes}
    assert contacts and [contact for snapshot, _, _ in heard for contact in snapshot.contacts] == contacts
