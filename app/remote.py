"""The game's end of the control panel: starts it, does what it asks, and tells it how things stand."""

import re
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app import library
from app.editor.workshop import Workshop
from app.inspector import OUTSIDE_THE_WORLD, Inspector
from app.matrix_desk import grid
from app.sensors import SensorDesk, choice_for
from calibration.typed import with_hand, with_lengths
from engine import children
from engine.errors import UserError
from engine.events import SetCell
from engine.properties import with_value
from engine.snapshot import Score
from games.file import DRILLS, GAMES, WORLDS, load_game, own_worlds
from games.rules import DIFFICULTIES
from tracking.player import Player, has_profile, list_players
from ui.panel import messages
from ui.panel.fields import describe
from ui.panel.link import Link
from ui.panel.messages import PLAYER, AnyAction, Ask, Grid, Lists, Offer, Sheet, State, Take

if TYPE_CHECKING:
    from app.stage import Activity, Stage

PANEL = children.python("ui.panel")
MOST_ASK_BYTES = 1 << 20  # far more than anyone types
PAUSED_AFTER_S = 0.3  # with no tick for this long, the game is called paused
NO_GAME = "no game is being played; start one first"
LENGTHS = ("height_m", "upper_arm_m", "forearm_m")
PLAYER_FIELDS = tuple(field for field in describe(Player) if field.key in ("hand", *LENGTHS, "grip_deg"))
PREFERENCES: dict[str, dict[str, object]] = {  # rules that a session sets for all its games, by their labels
    "opponent": {str(level): level for level in range(1, 6)},
    "difficulty": {name: name for name in DIFFICULTIES},
}


class Remote:
    def __init__(self, stage: "Stage") -> None:
        self._stage, self._session = stage, stage.session
        self._process: subprocess.Popen[bytes] | None = None
        self._link: Link[Ask] | None = None
        self._sensors = SensorDesk(stage.session)
        self._inspector: Inspector | None = None
        files = {name: load_game(name) for name in (*GAMES, *DRILLS, *WORLDS)}
        self._games = tuple(Offer(name, file.name, file.game.summary) for name, file in files.items())
        self._calls, self._ticks, self._ticked_s = 0, 0, 0.0
        self._listed: object = None  # what the lists were last made for
        self._grid: tuple[object, Grid] | None = None  # and what it was made for
        self._next: Activity | None = None  # where the action in hand leads
        self._news = ""  # what came of it

    def open(self) -> None:
        """Start the panel, or raise it if it is running."""
        self._calls += 1
        if self._process and self._process.poll() is None:
            return
        self.close()
        self._process = children.start(PANEL)
        assert self._process.stdin and self._process.stdout
        self._link, self._listed = Link(self._process.stdout, self._process.stdin, Ask, MOST_ASK_BYTES), None
        self._link.listen()

    def poll(self) -> bool:
        """Answer the panel, if it has asked: once, without waiting. True if it asked for a change."""
        link = self._link
        if link is None:
            return False
        ask = link.receive()
        if ask is None:
            if not link.open:
                self.close()
            return False
        if isinstance(ask.action, messages.GiveUp):
            self.close()
            raise UserError(ask.action.reason)
        refusal, self._next, self._news = "", None, ""
        try:
            if ask.action:
                self._do(ask.action)
        except (UserError, OSError) as error:
            refusal = str(error)
        link.send(self._state(ask, refusal))
        if self._next:
            self._stage.go(self._next)
        return ask.action is not None

    def close(self) -> None:
        if self._process and self._link:
            self._link.close()
            self._process.kill()  # it has nothing to save
            self._process.wait()
        self._process = self._link = None

    def _do(self, action: AnyAction) -> None:
        stage, session = self._stage, self._session
        if not isinstance(action, messages.Set) or action.name == PLAYER:
            self._listed = None
        match action:
            case messages.Start():
                self._next = partial(stage.start, load_game(action.game))
            case messages.Go(to="pause"):
                self._next = lambda: None
            case messages.Go():
                self._next = getattr(stage, action.to)
            case messages.Prefer() if action.key in PREFERENCES:
                self._prefer(action.key, action.value)
            case messages.ChoosePlayer(new=True):
                if has_profile(action.name):
                    raise UserError(f"there is already a profile called {action.name!r}; choose another name")
                session.save_player(Player(), action.name)
            case messages.ChoosePlayer():
                if action.name != session.player_name:
                    session.use_player(action.name)
            case messages.Connect():
                choice = choice_for(action, session.source.choice.seed)
                self._next = stage.play  # even if it fails: a guide must not go on with the closed tracker
                session.use_source(choice)
            case messages.Wear():
                self._sensors.wear(action.sensor, action.role)
            case messages.Use():
                self._sensors.use(action.role, action.used)
            case messages.Watch():
                if Path(action.path) == self._recording():
                    raise UserError("that game is still being recorded; start another to watch it")
                self._next = partial(stage.watch, Path(action.path))
            case messages.Keep():
                if Path(action.path) == self._recording():
                    session.keeping = True
                else:
                    library.keep(Path(action.path))
            case messages.Set():
                self._set(action.name, action.key, action.value)
            case messages.PutCell() | messages.Undo() | messages.SaveWorld():
                self._edit_world(action)

    def _edit_world(self, action: messages.WorldAction) -> None:
        if (workshop := self._workshop()) is None:
            raise UserError(NO_GAME)
        bench = workshop.bench
        match action:
            case messages.PutCell(actor, target, do):
                bench.do(
                    f"change {actor} on {target}", SetCell(actor, target, None if do is None else tuple(do))
                )
            case messages.Undo(again=True) if bench.undone:
                bench.redo()
            case messages.Undo(again=False) if bench.done:
                bench.undo()
            case messages.SaveWorld():
                self._news = f"Saved as {workshop.save()}"
        workshop.keep()

    def _workshop(self) -> Workshop | None:
        court = self._stage.court
        return court.workshop if court else None

    def _prefer(self, key: str, typed: str | None) -> None:
        """A game that is played alone is not given an opponent."""
        value = PREFERENCES[key].get(typed or "")
        setattr(self._session, key, value)
        if value and self._session.match and getattr(self._session.match.game.rules, key):
            self._set("game", key, value)

    def _set(self, name: str, key: str, value: Any) -> None:
        try:
            if name == PLAYER:
                self._session.save_player(_changed(self._session.player, key, value))
            elif inspector := self._inspect():
                edits = inspector.edits(name, key, value)
                if name not in OUTSIDE_THE_WORLD and (workshop := self._workshop()):
                    workshop.bench.do(f"change {key} of {name}", *edits)
                    workshop.keep()
                else:
                    for edit in edits:
                        self._session.post(edit)
            else:
                raise UserError(NO_GAME)
        except UserError as error:
            raise UserError(_in_place(str(error), key)) from None

    def _inspect(self) -> Inspector | None:
        match = self._session.match
        if not (self._inspector and self._inspector.match is match):
            self._inspector = Inspector(match) if match else None
        return self._inspector

    def _recording(self) -> Path | None:
        return self._session.match.recording if self._session.match else None

    def _state(self, ask: Ask, refusal: str) -> State:
        session, inspector, court = self._session, self._inspect(), self._stage.court
        game, now_s = session.match.game if session.match else None, time.perf_counter()
        if game and game.ticks != self._ticks:
            self._ticks, self._ticked_s = game.ticks, now_s
        sheets = {name: sheet for name in ask.sheets if inspector and (sheet := inspector.sheet(name))}
        workshop = self._workshop() if ask.matrix else None
        return State(
            refusal=refusal,
            news=self._news,
            calls=self._calls,
            game=game.file.name if game else None,
            running=game is not None and now_s < self._ticked_s + PAUSED_AFTER_S,
            score=_standing(game.snapshot.score) if game else "No game is being played",
            has_rally=bool(court and court.rally),
            preferred={key: str(getattr(session, key) or "") for key in PREFERENCES},
            player=session.player_name,
            tracker=self._sensors.tracker(),
            report=tuple(self._stage.report),
            sheets={**sheets, PLAYER: _player_sheet(session.player)},
            lists=self._lists(ask.page, inspector),
            grid=self._matrix(workshop, ask.matrix) if workshop and ask.matrix else None,
            edits=workshop.possible if workshop else (False, False, False),
        )

    def _matrix(self, workshop: Workshop, ask: messages.MatrixAsk) -> Grid:
        world = workshop.bench.world
        if self._grid is None or self._grid[0] != (world.scene, ask):
            self._grid = (world.scene, ask), grid(world, ask)
        return self._grid[1]

    def _lists(self, page: str, inspector: Inspector | None) -> Lists | None:
        session, scene = self._session, inspector.tree() if inspector else ()
        wanted = (page, inspector, scene, session.player_name, session.keeping, self._recording())
        listed, self._listed, takes = self._listed, wanted, []
        if wanted == listed:
            return None
        for path in library.recordings() if page == "Recordings" else ():
            running = path == self._recording()
            with suppress(OSError):  # another Backwall may be pruning
                kept = not library.is_recent(path) or (running and session.keeping)
                takes.append(Take(str(path), path.stat().st_size, kept, running))
        preferences = {key: tuple(choices) for key, choices in PREFERENCES.items()}
        games = (*self._games, *(Offer(str(path), path.stem, "Yours") for path in own_worlds()))
        return Lists(games, preferences, tuple(list_players()), tuple(takes), scene)


def _standing(score: Score) -> str:
    if score.balls is not None:
        return f"Score {score.points[0]}, best {score.best}"
    if score.server or score.winner:
        return "Points {}-{}, games {}-{}".format(*score.points, *score.games)
    return f"Rally {score.rally}, best {score.best}"


def _player_sheet(player: Player) -> Sheet:
    values = {field.key: getattr(player, field.key) for field in PLAYER_FIELDS}
    guesses = (player.complete().height_m, player.upper_arm_length_m, player.forearm_length_m)
    notes = {
        field.key: f"{field.about}; taken to be {guess:.2f} m"
        for field, guess in zip(PLAYER_FIELDS[1:], guesses, strict=False)
        if values[field.key] is None
    }
    return Sheet("player", PLAYER_FIELDS, values, notes=notes)


def _in_place(reason: str, key: str) -> str:
    """A reason that is shown beside the value need not repeat it, nor say where it is."""
    reason = re.sub(rf"^.*?: {re.escape(key)} (?=is |number )|^--\S+ (?=is )", "", reason)
    return re.sub(r"^(number \d+ )?is .*?(, but|;) (?=must be|choose from|no )", r"\1", reason)


def _changed(player: Player, key: str, value: Any) -> Player:
    if key == "hand":
        return with_hand(player, value)
    if key in LENGTHS and isinstance(value, str):
        return with_lengths(player, {key.removesuffix("_m"): value}).player
    return with_value(player, key, value, "player")
