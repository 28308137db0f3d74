"""What the panel and the game say to each other. They take turns: an `Ask`, then a `State`."""

from typing import Annotated, Any, Literal

import msgspec

from engine.events import Role
from ui.panel.fields import Field

MOST_WINDOWS = 12  # of properties, open at once
PLAYER = "/player"  # the name of the player's sheet, which no object can have


class Action(msgspec.Struct, frozen=True, tag=True):
    pass


class Start(Action, frozen=True):
    game: str  # a name, or the path of a world file


class Go(Action, frozen=True):
    to: Literal["play", "pause", "calibrate", "find_stations", "replay_rally"]


class Prefer(Action, frozen=True):
    """Replace a rule in this game and in later ones. With None, later games have their own."""

    key: str
    value: str | None


class ChoosePlayer(Action, frozen=True):
    name: str
    new: bool = False


class Connect(Action, frozen=True):
    tracker: str
    options: dict[str, str] = {}  # as typed, by the names of the command's options


class Wear(Action, frozen=True):
    """Say where a sensor is. The one that was there takes its place."""

    sensor: str
    role: Role


class Use(Action, frozen=True):
    role: Role
    used: bool


class Watch(Action, frozen=True):
    path: str


class Keep(Action, frozen=True):
    path: str


class Set(Action, frozen=True):
    name: str
    key: str
    value: Any  # numbers may be text, as typed


class PutCell(Action, frozen=True):
    actor: str
    target: str
    do: list[dict[str, Any]] | None  # None goes back to the default


class Undo(Action, frozen=True):
    again: bool = False  # redo


class SaveWorld(Action, frozen=True):
    pass


class GiveUp(Action, frozen=True):
    """The panel cannot open."""

    reason: str


WorldAction = PutCell | Undo | SaveWorld
AnyAction = (
    Start | Go | Prefer | ChoosePlayer | Connect | Wear | Use | Watch | Keep | Set | WorldAction | GiveUp
)


class MatrixAsk(msgspec.Struct, frozen=True):
    find: str = ""  # parts of names, with commas between
    cell: tuple[str, str] | None = None  # the one that is open


class Ask(msgspec.Struct, frozen=True):
    page: str = ""  # the one on show; turning to another renews the lists
    sheets: Annotated[tuple[str, ...], msgspec.Meta(max_length=MOST_WINDOWS)] = ()
    action: AnyAction | None = None
    matrix: MatrixAsk | None = None


class Sheet(msgspec.Struct, frozen=True):
    """The properties of one thing."""

    kind: str
    fields: tuple[Field, ...]
    values: dict[str, Any]
    pending: tuple[str, ...] = ()  # keys whose values wait for the game's next tick
    notes: dict[str, str] = {}


class Sensor(msgspec.Struct, frozen=True):
    name: str
    role: Role
    used: bool
    well: bool = True
    rate_hz: float | None = None  # only a live tracker has these two
    errors: int | None = None


class Tracker(msgspec.Struct, frozen=True):
    spec: str
    title: str
    live: bool
    problem: str
    damaged: int
    sensors: tuple[Sensor, ...]


class Offer(msgspec.Struct, frozen=True):
    """A game that can be started."""

    name: str
    title: str
    summary: str


class Take(msgspec.Struct, frozen=True):
    """A recording."""

    path: str
    size_bytes: int
    kept: bool
    running: bool


class Branch(msgspec.Struct, frozen=True):
    """A row of the scene's tree. It comes after its parent."""

    name: str
    parent: str
    kind: str


class Parameter(msgspec.Struct, frozen=True):
    key: str
    kind: str
    value: Any
    unit: str
    bindings: list[str]


class Listed(msgspec.Struct, frozen=True):
    """An interaction in a cell."""

    table: dict[str, Any]
    about: str
    parameters: list[Parameter]


class CellView(msgspec.Struct, frozen=True):
    actor: str
    target: str
    items: list[Listed]
    offered: list[dict[str, Any]]
    stated: bool  # by the world, rather than coming from the two types


class Grid(msgspec.Struct, frozen=True):
    actors: list[str]
    targets: list[str]
    cells: list[list[tuple[str, str]]]  # by actor, then by target: its words, and their colour
    left_out: int
    opened: CellView | None


class Lists(msgspec.Struct, frozen=True):
    """What is slow to gather and seldom changes."""

    games: tuple[Offer, ...]
    preferences: dict[str, tuple[str, ...]]  # the choices for each
    players: tuple[str, ...]
    takes: tuple[Take, ...]
    scene: tuple[Branch, ...]


class State(msgspec.Struct, frozen=True, kw_only=True):
    refusal: str  # why the action just asked for was not done
    news: str = ""  # what came of it, if it was done
    calls: int  # how often the player has asked for the panel; one more raises it
    game: str | None
    running: bool
    score: str
    has_rally: bool
    preferred: dict[str, str]  # empty where each game has its own
    player: str
    tracker: Tracker
    report: tuple[str, ...]
    sheets: dict[str, Sheet]  # the player's, and those asked for that exist
    lists: Lists | None  # None if they are as they were
    grid: Grid | None = None  # if it was asked for
    edits: tuple[bool, bool, bool] = (False, False, False)  # whether there is anything to undo, redo and save
