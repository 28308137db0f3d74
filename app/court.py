"""A match in a window: the frame loop, and the keys of play."""

import pygame
from msgspec.structs import replace

from app.camera import Camera
from app.feeds import LiveFeed, PuppetFeed
from app.match import Match
from app.memory import Memory
from app.preview import Foresight, between
from app.screen import STALL_S, Frame, Screen, turn_by_drag, turn_by_keys
from engine.display.view import ray
from engine.events import Recentre, Serve
from engine.snapshot import Contact
from games.forecast import Lookout
from games.mouse import MousePlayer
from ui import coach
from ui.hud import Controls, hud

MOUSE_KEYS = (("Mouse", "move"), ("Click or Space", "swing"), ("WASD", "camera"), ("Esc", "pause"))
TRACKER_KEYS = (("Space", "serve"), ("C", "centre"), ("H", "flip side"), ("Drag", "camera"), ("Esc", "pause"))
WATCHING_KEYS = (("Drag or WASD", "camera"), ("Esc", "pause"))
LOST_FOCUS = (pygame.WINDOWFOCUSLOST, pygame.WINDOWMINIMIZED)


class Court:
    def __init__(self, match: Match, memory: Memory, player_name: str) -> None:
        self.match, self._game, self._memory, self._player_name = match, match.game, memory, player_name
        feed = match.feed
        self.live = feed if isinstance(feed, LiveFeed) else None
        self.mouse = (
            feed.player if isinstance(feed, PuppetFeed) and isinstance(feed.player, MousePlayer) else None
        )
        self.camera = Camera(
            self._game.rules, None if isinstance(feed, PuppetFeed) else self._game.rig.player
        )
        self._lookout, self._foresight = Lookout(self._game), Foresight(self._game)
        self._record = memory.best(player_name, self._game.file.name)
        self._pointer: tuple[int, int] | None = None
        self._time_s = self._game.time_s

    def play(self, screen: Screen) -> None:
        """Until the player pauses, or the match is over."""
        screen.window.hold_pointer(self.mouse is not None)
        if self.mouse:
            self.mouse.automatic = self._memory.automatic_swings
            self._pointer = pygame.mouse.get_pos() if pygame.mouse.get_focused() else None
        self.match.resume()
        screen.lap()
        try:
            while not self.match.over and self._listen(screen):
                elapsed_s = screen.lap()
                if elapsed_s > STALL_S:
                    self.match.resume()
                    elapsed_s = 0.0
                turn_by_keys(self.camera, elapsed_s)
                screen.show(self.advance(elapsed_s, 1 / screen.window.refresh_hz))
                self.match.result.frames += 1
        finally:
            if self.mouse or self.live:
                self._memory.note_rally(
                    self._player_name, self._game.file.name, self._game.referee.score.best
                )

    def advance(self, elapsed_s: float, lead_s: float = 0.0) -> Frame:
        """Run the ticks that are due. `lead_s` is how long the frame will take to reach the display."""
        game, contacts = self._game, list[Contact]()
        if self.mouse:
            self.mouse.pace = coach.guided_pace(self.mouse) if self._guided else 1.0
        self._time_s += elapsed_s * (self.mouse.pace if self.mouse else 1.0)
        while (self.live or game.time_s < self._time_s) and self.match.tick():
            contacts += game.snapshot.contacts
            if self.live:
                self._foresight.add(self.match.samples)
        if self.live:
            snapshot = self._foresight.at(self.live.now_s + lead_s)
        else:
            snapshot = between(self.match.previous, game.snapshot, self._time_s)
        return self.frame()._replace(snapshot=replace(snapshot, contacts=tuple(contacts)))

    def frame(self) -> Frame:
        """As of the last tick."""
        game = self._game
        marks = coach.landing_marks(game, self._lookout.forecast())
        keys: Controls = WATCHING_KEYS
        hint = ""
        if self.mouse:
            marks += coach.mouse_marks(self.mouse)
            keys, hint = MOUSE_KEYS, coach.mouse_hint(game, self.mouse, self._guided)
        elif self.live:
            keys, hint = TRACKER_KEYS, coach.tracker_hint(game)
        overlay = hud(game.file.name, game.referee.score, self._record, keys, hint, self.match.feed.notice())
        return Frame(game.snapshot, self.camera, marks, overlay)

    @property
    def _guided(self) -> bool:
        score = self._game.referee.score
        return score.in_play and max(self._record, score.best) < coach.GUIDED_HITS

    def _listen(self, screen: Screen) -> bool:
        """False if the player pauses."""
        for event in screen.events():
            key = event.key if event.type == pygame.KEYDOWN else None
            if key in (pygame.K_ESCAPE, pygame.K_p) or (self.mouse and event.type in LOST_FOCUS):
                return False
            if key == pygame.K_c:
                self.camera.reset()
                self.match.post(Recentre())
            if self.mouse:
                if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
                    self._pointer = event.pos
                if key == pygame.K_SPACE or (event.type == pygame.MOUSEBUTTONDOWN and event.button <= 3):
                    self.mouse.click()
                continue
            turn_by_drag(self.camera, event)
            if self.live and key == pygame.K_SPACE:
                self.match.post(Serve())
            if self.live and key == pygame.K_h:
                self.live.tracker.flip()
                self.match.resume()
                self.match.post(Recentre())
        if self.mouse and self._pointer:
            (x, y), (width, height) = self._pointer, screen.window.size
            view = self.camera.view(self._game.snapshot, (width, height))
            self.mouse.point(view.eye.position, ray(view, x / width, y / height))
        return True
