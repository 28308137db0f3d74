"""One sitting: who plays, with what, and the game under way. Menus, keys and the panel all act through it."""

import itertools
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from app import library
from app.headset.settings import Alignment
from app.match import Match
from app.memory import Memory
from app.result import Result
from app.source import Choice, Source
from engine.errors import UserError
from engine.events import ROLES, Edit, PlaceTracker, Role, SetProperty, UsePlayer
from engine.properties import as_tables, with_value
from engine.spatial.pose import Pose
from games.file import GameFile
from games.game import Game
from tracking.player import Player, list_players, load_player, remember_player, remembered_player, save_player
from tracking.roles import configurations

if TYPE_CHECKING:
    from app.headset.visor import Visor
    from app.walls.venue import Venue

UNNAMED = "Player"


class Session:
    def __init__(
        self,
        choice: Choice,
        player_name: str | None,
        memory: Memory,
        visor: "Visor | None" = None,
        venue: "Venue | None" = None,
    ) -> None:
        self.venue = venue
        self.memory, self.player, self.visor = memory, load_player(player_name), visor
        self.player_name = player_name or remembered_player() or UNNAMED
        self._surveyed = {choice.tracker: choice.site_from_tracker}  # it holds if that is connected again
        self.source = self._open(choice)
        self._fitted = self.source.fitted(self.player)  # the body that games are given
        self.other_choice = self._alternative()  # what `swap_source` goes to
        self.opponent: int | None = None  # this and the next, if given, replace those of each game
        self.difficulty: str | None = None
        self.match: Match | None = None
        self.result = Result()  # of the latest match
        self.keeping = False  # whether the match's automatic recording is to be kept
        if venue:
            venue.controls.session = self

    def close(self) -> None:
        try:
            self.finish()
        finally:
            self.source.close()

    @property
    def usual_choice(self) -> Choice:
        """What needs no other device: the mouse, or a headset's controllers."""
        return Choice("openxr" if self.visor else "mouse")

    def start(self, file: GameFile, seconds: float | None = None) -> Match:
        self.finish()
        if self.venue:
            file = self.venue.adapted(file, tracked=self.source.choice.kind != "mouse")
        rules = with_value(file.game, "seed", self.source.choice.seed, "--seed")
        if self.opponent and rules.opponent:
            rules = with_value(rules, "opponent", self.opponent, "--opponent")
        if self.difficulty:
            rules = with_value(rules, "difficulty", self.difficulty, "--difficulty")
        game = Game(msgspec.structs.replace(file, game=rules), self._fitted)
        self.match = Match(game, self.source.feed(game), seconds)
        self.result, self.keeping = self.match.result, False
        for edit in self.venue.opening_edits() if self.venue else ():
            self.post(edit)
        self._describe_room()
        return self.match

    def record(self, match: Match, path: Path | None, overwrite: bool = False) -> None:
        """With no path, among the recent games; a game goes on even where that cannot be done."""
        if path:
            match.record(path, self.source.choice, overwrite, essential=True)
        else:
            try:
                match.record(
                    library.new_recent(match.game.file.name), self.source.choice, False, essential=False
                )
            except (OSError, UserError) as error:
                print(f"backwall: this game is not being recorded: {error}", file=sys.stderr)
        match.note({"player_name": Path(self.player_name).stem})

    def finish(self) -> None:
        match, self.match = self.match, None
        if match:
            match.close()
            if match.recording and self.keeping:
                library.keep(match.recording)

    def post(self, edit: Edit) -> None:
        if self.match:
            self.match.post(edit)

    def use_source(self, choice: Choice) -> None:
        """The game goes on. If the new source cannot be opened, the usual one takes over."""
        before = self.source.choice
        self.source.close()  # first, since both may be on one port
        try:
            self.source = self._open(choice)
        except UserError:
            self.source = self._open(self.usual_choice)
            raise
        finally:
            if before.tracker != self.source.choice.tracker:
                self.other_choice = before
            if self.match:
                self.match.feed = self.source.feed(self.match.game)
            self._describe_player()
            self._describe_room()

    def use_visor(self, visor: "Visor | None") -> None:
        """Put a headset on, or take it off. A serial tracker goes on driving the arm."""
        stays = self.source.live and self.source.choice.kind != "openxr"
        if self.match and not visor:
            self.post(SetProperty("game", "footwork", self.match.game.file.game.footwork))
        self.visor = visor
        self.use_source(
            self.source.choice if stays else replace(self.usual_choice, seed=self.source.choice.seed)
        )
        self.other_choice = self._alternative()

    def set_headset(self, **settings: object) -> None:
        for name, value in settings.items():
            setattr(self.memory.headset, name, value)
        self.memory.save()
        self._describe_room()

    def swap_source(self) -> None:
        self.use_source(self.other_choice)

    def use_roles(self, roles: Sequence[Role] | None, worn: dict[str, Role] | None = None) -> None:
        """Choose the sensors in use (None is all), or with `worn` say where each one is."""
        source = self.source
        if worn:
            self.memory.worn[source.choice.tracker] = worn
            self.memory.save()
        worn = worn or source.worn()
        if missing := [role for role in (*(roles or ()), "hand") if role not in worn.values()]:
            raise UserError(f"no sensor is worn on the {missing[0]}")
        source.choice = replace(source.choice, roles=None if roles is None else tuple(roles), worn=worn)
        if self.match:
            self.match.feed.roles = source.roles()

    def next_roles(self) -> tuple[Role, ...]:
        """Go on to the next set of sensors, and back to the first after the last."""
        usual = configurations(["hand", *self.source.worn().values()])
        always = self.source.always_used
        sets = list(dict.fromkeys(tuple(r for r in ROLES if r in (*always, *roles)) for roles in usual))
        now = [set(roles) for roles in sets]
        in_use = set(self.source.roles().values())
        roles = sets[(now.index(in_use) + 1) % len(sets) if in_use in now else 0]
        self.use_roles(roles)
        return roles

    def use_player(self, name: str) -> None:
        self.player, self.player_name = load_player(name), name
        if name in list_players():
            remember_player(name)
        self._describe_player()

    def save_player(self, player: Player, name: str | None = None) -> None:
        """Under a name, or as the one who is playing. A player file is left alone: it gets a new profile."""
        if name is None:
            name = self.player_name
            if Path(name).is_file():
                name = next(
                    n
                    for n in (f"{UNNAMED} {count}" for count in itertools.count(2))
                    if n not in list_players()
                )
        self.use_player(save_player(name, player).stem)

    def place_tracker(self, room_from_tracker: Pose) -> None:
        self.memory.placements[self.source.choice.tracker] = room_from_tracker
        self.memory.save()
        self._describe_room()

    def use_alignment(self, alignment: Alignment) -> None:
        self.set_headset(alignments=self.memory.headset.alignments | {self.source.choice.tracker: alignment})
        if self.source.headset:
            self.source.headset.alignment = alignment

    def _describe_player(self) -> None:
        if self.source.headset:
            self.source.headset.side = self.player.hand
        if self._fitted != (fitted := self.source.fitted(self.player)):
            self._fitted = fitted
            self.post(UsePlayer(as_tables(fitted)))

    def _describe_room(self) -> None:
        """Being slid across a court makes people sick, so in a headset footwork is a blink or nothing."""
        if tracker := self.source.headset:
            self.post(tracker.visor.play_area)
            self.post(SetProperty("game", "footwork", "blink" if self.memory.headset.blink else "none"))
            return
        surveyed = self._surveyed.get(self.source.choice.tracker)
        if placement := surveyed or self.memory.placements.get(self.source.choice.tracker):
            self.post(PlaceTracker(placement))
        for edit in self.venue.room_edits(self, surveyed) if self.venue else ():
            self.post(edit)

    def _alternative(self) -> Choice:
        usual = self.source.choice.kind == self.usual_choice.kind and not self.source.choice.autoplay
        return Choice("auto") if usual else self.usual_choice

    def _open(self, choice: Choice) -> Source:
        if choice.roles is None and choice.worn is None:
            choice = replace(choice, worn=self.memory.worn.get(choice.tracker))
        return Source(choice, self.player, self.visor, self.venue.controls if self.venue else None)
