"""A site as its primary has it: what it changes in a game, and what its screens and nodes are given."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pygame
from msgspec.structs import replace

from app.memory import Memory
from app.site.overrides import overridden
from app.site.settings import memory_at, tracking_edits
from app.site.tracker import connected, meant
from app.source import Choice
from app.walls.controls import Controls
from app.walls.post import Post
from app.walls.scene import Scene, Watching, changes
from app.walls.standing import Standing, play_area
from engine.events import Edit, PlaceTracker, SetProperty
from engine.spatial.pose import ORIGIN, Pose, compose, invert
from games.file import GameFile
from ui.fence import fence

if TYPE_CHECKING:
    from app.screen import Frame
    from app.session import Session
    from engine.display.window import Window
    from engine.network.barrier import Lead

PATTERN_KEY = pygame.K_F2
ANY_SIZE = (16, 9)  # where a camera is does not depend on the picture's shape


class Venue:
    def __init__(self, post: Post) -> None:
        self.post, self.controls = post, Controls(post.site)
        self.scene: Scene | None = None  # the last one, if the site has screens or nodes
        self._standing, self._pattern = Standing(post.site.viewer), post.where.test_pattern
        self._area = play_area(post.screens, post.site.viewer) if post.screens else None
        self._lead: Lead | None = None
        with ExitStack() as stack:
            self._note_swap = stack.enter_context(post.swap_log())
            if post.networked:
                from engine.network import barrier, link  # with one computer, Zenoh is not even loaded

                self._lead = stack.enter_context(barrier.Lead(link.serve(*post.credentials())))
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    @property
    def session(self) -> "Session | None":
        return self.controls.session

    @property
    def paused(self) -> bool:
        return bool(self.post.supervisor and self.post.supervisor.paused)

    def memory(self) -> Memory:
        return memory_at(self.post.duty.settings)

    def with_tracker(self, choice: Choice, typed: str | None) -> Choice:
        """The site's, if it has one and no other was typed."""
        tracker = meant(self.post.site, self.post.duty.tracker, typed)
        if tracker is None:
            return choice
        self._standing.site_from_tracker = tracker.site_from_tracker
        return self._stack.enter_context(connected(self.post.site, tracker, choice))

    def adapted(self, file: GameFile, tracked: bool) -> GameFile:
        """The copy of a world that is played here."""
        file = overridden(file, self.post.site.overrides, str(self.post.site.path))
        return self._standing.enter(file, tracked and bool(self.post.screens))

    def watch(self, file: GameFile) -> None:
        """A recording is shown as it was played, with no overrides."""
        self._standing.enter(file, tracked=False)

    def opening_edits(self) -> list[SetProperty]:
        return tracking_edits(self.post.duty.settings)

    def room_edits(self, session: "Session", site_from_tracker: Pose | None) -> Iterator[Edit]:
        """Among screens the court does not slide, since that makes people sick."""
        self._standing.site_from_tracker = site_from_tracker
        if not (session.match and self._area):
            return
        game = session.match.game
        start = self._standing.start(game)
        if site_from_tracker:
            yield PlaceTracker(compose(start, site_from_tracker), fixed=True)
        if session.match.feed.in_room:
            yield SetProperty("game", "footwork", game.file.game.footwork)
        else:
            yield replace(self._area, room_from_area=start)
            yield SetProperty("game", "footwork", "blink" if session.memory.headset.blink else "none")

    def tracked_eyes(self, frame: "Frame | None") -> Pose | None:
        """In the site, for a still such as a menu: the game stands, but the head goes on moving."""
        placed = frame and frame.silent and self.post.screens and self._standing.site_from_tracker
        if placed and (eyes := self.controls.tracker_from_eyes()):
            return compose(placed, eyes)
        return None

    def poll(self) -> None:
        """Answer the controller. When it says stop, this raises KeyboardInterrupt."""
        if self.post.supervisor:
            self.post.supervisor.poll(self.session.match if self.session else None)

    def events(self, heard: list[pygame.Event], shown: "Frame | None") -> list[pygame.Event]:
        """Once a frame: those that the site adds to the window's."""
        self.poll()
        events = self.controls.events(heard, shown and shown.camera, bool(shown and shown.menu))
        self._pattern ^= any(event.type == pygame.KEYDOWN and event.key == PATTERN_KEY for event in heard)
        if (self._lead and self._lead.wants_whole()) or self.tracked_eyes(shown):
            events.append(pygame.Event(pygame.WINDOWEXPOSED))
        return events

    def send(self, frame: "Frame") -> None:
        """Before the primary draws it, so that all draw at once."""
        if self.post.screens or self._lead:
            before, self.scene = self.scene, self._scene(frame)
            if self._lead:
                whole = before is None or self._lead.wants_whole()
                self._lead.send(changes(None if whole else before, self.scene), whole)

    def meet(self, window: "Window | None") -> None:
        """Returns when it is time to swap."""
        if self._lead and self.scene:
            if window:
                window.finish()
            self._lead.meet()
            self._note_swap(self._lead.frame, self.scene)

    def _scene(self, frame: "Frame") -> Scene:
        session, snapshot, marks, wand = self.session, frame.snapshot, tuple(frame.marks), None
        match = session.match if session and not session.source.headset else None
        # Unless its hash is the game's, the frame is a replay's.
        if match and not match.feed.in_room and snapshot.state_hash == match.game.snapshot.state_hash:
            game = match.game
            room_from_site, eyes = self._standing.of_player(game, snapshot)
            sensors = game.avatar.sensors if game.tracked and game.avatar else {}
            in_site = {role: compose(invert(room_from_site), pose) for role, pose in sensors.items()}
            wand = in_site.get(self.post.site.wand.sensor)
            if self._area:
                marks += tuple(
                    fence(self._area, [pose.position for pose in in_site.values()], room_from_site)
                )
        else:
            room_from_site, eyes = self._standing.of_spectator(frame.camera.view(snapshot, ANY_SIZE).eye)
            if room_from_site == ORIGIN and self._standing.is_in_the_way:
                snapshot = replace(snapshot, bodies=())
        volume = None if frame.silent else 0.0 if session and session.memory.muted else 1.0
        eyes = self.tracked_eyes(frame) or eyes
        watching = Watching(room_from_site, eyes, wand, frame.fade, self._pattern, volume, frame.record)
        return Scene(snapshot, marks, frame.overlay, watching)
