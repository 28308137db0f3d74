"""A match in a window: the frame loop, and the keys of play."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property

import pygame
from msgspec.structs import replace

from app.camera import Camera
from app.editor.manuscript import Manuscript
from app.editor.workshop import Workshop
from app.feeds import LiveFeed, PuppetFeed
from app.flying import Pilot
from app.headset import wearer
from app.headset.tracker import HeadsetTracker
from app.match import Match
from app.memory import Memory
from app.preview import Foresight, between
from app.screen import STALL_S, Frame, Screen, steer, turn_by_drag
from engine.display.pacing import without_collections
from engine.display.view import ray
from engine.events import TICK_HZ, Recentre, Sample, Serve
from engine.snapshot import Contact, Snapshot
from engine.world.effects import blown_up
from games.file import worlds_folder
from games.mouse import MousePlayer
from ui import coach
from ui.hud import Controls, hud

MOUSE_KEYS = (
    ("Mouse", "move"),
    ("Click or Space", "swing"),
    ("R", "replay"),
    ("V", "view"),
    ("B", "build"),
    ("Esc", "pause"),
)
TRACKER_KEYS = (
    ("Space", "serve"),
    ("C", "centre"),
    ("H", "flip side"),
    ("Tab", "sensors"),
    ("T", "tracker"),
    ("V", "view"),
    ("B", "build"),
    ("Esc", "pause"),
)
WATCHING_KEYS = (("Drag or WASD", "camera"), ("V", "view"), ("B", "build"), ("Esc", "pause"))
CALLERS_KEYS = {"R": pygame.K_r, "Tab": pygame.K_TAB, "T": pygame.K_t, "B": pygame.K_b}  # shown if they work
FLYING_KEYS = (("Arrows", "fly"),)  # shown where there is a portal to fly to
EDITING_ASIDE = 0.3  # the picture's middle is then that of what the editor's board leaves free
LONGEST_RALLY_S = 30  # of a longer one, the replay shows the end
MESSAGE_S = 2.5
LOST_FOCUS = (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED)


class Court:
    def __init__(self, match: Match, memory: Memory, player_name: str) -> None:
        self.match, self._game, self._memory, self.player_name = match, match.game, memory, player_name
        self.rally: deque[Snapshot] = deque(maxlen=LONGEST_RALLY_S * TICK_HZ)  # the latest, for a replay
        self._manuscript, self._as_started = Manuscript(self._game.file), self._game.world.file
        file, own = self._game.file, self._manuscript.path.is_relative_to(worlds_folder().resolve())
        self._record_name = f"{file.name} ({file.filename})" if own else file.name  # a copy has its own
        self._record = memory.best(player_name, self._record_name)
        self._message, self._message_ends_s = "", 0.0
        self._editing = False
        self._unbound: set[str] = set()  # of CALLERS_KEYS
        self.hand_samples: list[Sample] = []  # those of the last frame
        self._follow_feed()

    @cached_property
    def workshop(self) -> Workshop:
        """All edits to the world go through it, from the editor and the panel alike."""
        game = self._game
        racquet = game.racquet.rpartition("/")[2]
        return Workshop(
            game.world,
            self.match.post,
            self._manuscript,
            lambda: {racquet: game.rules.assistance.racquet_size},
        )

    def _follow_feed(self) -> None:
        """The session may give the match another source at any time."""
        feed = self._feed = self.match.feed
        self._time_s, self._foresight = self._game.time_s, Foresight(self._game)
        self.live = feed if isinstance(feed, LiveFeed) else None
        self.mouse = (
            feed.player if isinstance(feed, PuppetFeed) and isinstance(feed.player, MousePlayer) else None
        )
        tracker = self.live.tracker if self.live else None
        self._wearer = wearer.Wearer(self.match, tracker) if isinstance(tracker, HeadsetTracker) else None
        self.camera = Camera(self._game.rules, None if feed.in_room else self._game.rig.player)
        self.pilot = Pilot(self._game, self.match.post, self.camera, tracked=self.live is not None)

    def recentre(self) -> None:
        self.camera.reset()
        self.pilot.recentred()
        self.match.post(Recentre())

    @contextmanager
    def for_editing(self) -> Iterator[None]:
        """A tracker's button no longer serves, and with no tracker the camera is free for the time being."""
        camera, feed = self.camera, self.live
        if feed:
            feed.buttons_serve = False
        else:
            self.camera = self.pilot.camera = deepcopy(camera)
            self.camera.set_free()
        lent, self.camera.aside, self._editing = self.camera, EDITING_ASIDE, True
        try:
            yield
        finally:
            self.pilot.land()
            camera.aside, self._editing = 0.0, False
            if feed:
                feed.buttons_serve = True
            if self.camera is lent:
                self.camera = self.pilot.camera = camera

    def say(self, message: str) -> None:
        """For a few seconds, in place of the hint."""
        self._message, self._message_ends_s = message, time.perf_counter() + MESSAGE_S

    @without_collections()
    def play(self, screen: Screen, keys: Mapping[int, Callable[[], None]] = {}) -> None:
        """Until the player pauses, or the match is over. `keys` are those that the caller gives a meaning."""
        self.match.resume()
        screen.lap()
        holding = refresh_hz = None
        self._unbound = {name for name, key in CALLERS_KEYS.items() if key not in keys}
        try:
            while not self.match.over and self._listen(screen, keys):
                if holding != (holding := self.mouse is not None):
                    screen.window.hold_pointer(holding)
                if refresh_hz != (refresh_hz := round(screen.outlet.refresh_hz)):
                    self.match.note({"refresh_hz": refresh_hz})
                elapsed_s = screen.lap()
                self.match.count_frame(elapsed_s)
                if elapsed_s > STALL_S:
                    self.match.resume()
                    elapsed_s = 0.0
                steer(self.camera, elapsed_s)
                if "B" not in self._unbound:  # whoever may build may fly
                    self._fly(elapsed_s)
                screen.show(self.advance(elapsed_s, screen.outlet.lead_s))
        finally:
            screen.window.hold_pointer(False)
            self.pilot.land()
            if self._wearer:
                self._wearer.aiming_hand = self._wearer.flying_hand = None
            if (self.mouse or self.live) and self._game.world.file == self._as_started:
                self._memory.note_rally(self.player_name, self._record_name, self._game.referee.score.best)

    def advance(self, elapsed_s: float, lead_s: float = 0.0) -> Frame:
        """Run the ticks that are due. `lead_s` is how long the frame will take to reach the display."""
        if self._feed is not self.match.feed:
            self._follow_feed()
        game, contacts, self.hand_samples = self._game, list[Contact](), []
        if self.mouse:
            self.mouse.automatic = self._memory.automatic_swings
            self.mouse.pace = coach.guided_pace(self.mouse) if self._guided and not self._editing else 1.0
        self._time_s += elapsed_s * (self.mouse.pace if self.mouse else 1.0)
        while (self.live or game.time_s < self._time_s) and self.match.tick():
            contacts += game.snapshot.contacts
            self._remember(game.snapshot)
            if self.live:
                self._foresight.add(self.match.samples)
                self.hand_samples += (
                    s for s in self.match.samples if self.live.roles.get(s.sensor) == "hand"
                )
        self.pilot.follow()
        if self._wearer:
            self._wearer.follow(contacts)
        if self.live:
            snapshot = self._foresight.at(
                self.live.now_s + lead_s, self._wearer.foreseen() if self._wearer else {}
            )
        else:
            snapshot = between(self.match.latest[-2], game.snapshot, self._time_s)
        return self.frame()._replace(snapshot=replace(snapshot, contacts=tuple(contacts)))

    def frame(self) -> Frame:
        """As of the last tick."""
        game = self._game
        marks = coach.landing_marks(game, game.forecast)
        keys: Controls = WATCHING_KEYS
        hint = ""
        if self.mouse:
            marks += coach.mouse_marks(self.mouse)
            keys, hint = MOUSE_KEYS, coach.mouse_hint(game, self.mouse, self._guided)
        elif self._wearer:
            marks += self._wearer.marks()
            keys, hint = wearer.KEYS, coach.tracker_hint(game).replace("press Space", "pull the trigger")
        elif self.live:
            keys, hint = TRACKER_KEYS, coach.tracker_hint(game)
            if not self.live.roles:  # it has not answered yet
                hint = "" if "T" in self._unbound else "Press T to play without it"
        if game.world.stopped:
            hint = blown_up(game.world.stopped[-1])
        if time.perf_counter() < self._message_ends_s:
            hint = self._message
        score, notice = game.referee.score, self.match.feed.notice()
        overlay = hud(game.file.name, score, self._record, self._offered(keys), hint, notice)
        if self._wearer and score.in_play and not notice:
            overlay = ()  # it would hang in the ball's way, and the score is on the wall
        place = self._wearer.room_from_stage if self._wearer else None
        return Frame(game.snapshot, self.camera, marks, overlay, self._record, place, game.blink)

    def _fly(self, elapsed_s: float) -> None:
        mode = self.camera.mode
        self.pilot.fly(elapsed_s, by_hand=bool(self._wearer and self._wearer.flying_hand))
        if self.camera.mode != mode:
            self.say("Camera: free. V puts it back")

    def _offered(self, keys: Controls) -> Controls:
        """Those that work here."""
        keys = tuple(key for key in keys if key[0] not in self._unbound)
        flying = self._game.world.portals and not (self._wearer or self._unbound)
        return FLYING_KEYS + keys if flying else keys

    def _remember(self, snapshot: Snapshot) -> None:
        before = self.match.latest[-2].score
        if snapshot.score.in_play and (not before.in_play or snapshot.score.rallies > before.rallies):
            self.rally.clear()
        if snapshot.score.in_play or before.in_play:
            self.rally.append(snapshot)

    @property
    def _guided(self) -> bool:
        score = self._game.referee.score
        return score.in_play and max(self._record, score.best) < coach.GUIDED_HITS

    def _listen(self, screen: Screen, keys: Mapping[int, Callable[[], None]]) -> bool:
        """False if the player pauses."""
        for event in screen.events():
            key = event.key if event.type == pygame.KEYDOWN else None
            if key in (pygame.K_ESCAPE, pygame.K_p) or (self.mouse and event.type in LOST_FOCUS):
                return False
            if event.type == pygame.APP_WILLENTERBACKGROUND:  # the headset has lost focus
                self.match.resume()  # the clock now stands until its samples come back
                if self.match.last_tick is None:
                    return False
            if self._wearer and hasattr(event, "side"):
                self._wearer.handle(event)
                continue
            if key and key in keys:
                keys[key]()
            if key == pygame.K_v:
                self.say(f"Camera: {self.camera.next_mode()}")
            if key == pygame.K_c:
                self.recentre()
            if self.mouse:
                if key == pygame.K_SPACE or (event.type == pygame.MOUSEBUTTONDOWN and event.button <= 3):
                    self.mouse.click()
                continue
            turn_by_drag(self.camera, event)
            if self.live and key == pygame.K_SPACE:
                self.match.post(Serve())
            if self.live and key == pygame.K_h:
                self.live.tracker.flip()
                self.match.resume()
                self.recentre()
        if self.mouse and screen.pointer:
            view = self.camera.view(self._game.snapshot, screen.window.size)
            self.mouse.point(view.eye.position, ray(view, *screen.pointer))
        return True
