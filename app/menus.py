"""What each menu offers."""

from functools import partial
from pathlib import Path

from app import library
from app.club.menus import clubhouse
from app.editor import menus as worlds
from app.headset import menus as headset
from app.stage import BACK_ENTRY, Entry, Stage
from games.file import DRILLS, GAMES, GameFile, load_game
from tracking.player import list_players

FIRST_GAMES = ("paddle", "squash", "racquetball")  # on the title menu
RECORDINGS_A_PAGE = 7
LEVELS = {
    1: "A patient partner",
    2: "Keeps it going",
    3: "Moves you about",
    4: "Plays to win",
    5: "Punishes a loose shot",
}
DIFFICULTIES = {"easy": "Slower time and a larger racquet", "medium": "A little help", "real": "No help"}


def home(stage: Stage) -> None:
    """The pause menu during a game, and otherwise the title menu."""
    if match := stage.session.match:
        stage.choose("Paused", match.game.file.name, partial(_pause, stage), back=stage.play)
    else:
        stage.choose("Backwall", "Racquetball, played with your own arm", partial(_title, stage))


def _title(stage: Stage) -> list[Entry]:
    return [
        *(_game(stage, name) for name in FIRST_GAMES),
        Entry("More games", "Other courts, and practice with a ball machine", partial(_more_games, stage)),
        worlds.entry(stage),
        Entry("Clubhouse", "Host or join, and play other people", partial(clubhouse, stage)),
        Entry("Replays", "Watch a recent game", partial(_replays, stage, 0)),
        *_common(stage),
    ]


def _pause(stage: Stage) -> list[Entry]:
    session, entries = stage.session, [Entry("Resume", "", stage.play)]
    if session.source.headset:
        entries.append(
            Entry("Recentre", "Face the front wall from where you are", partial(headset.recentre, stage))
        )
    if stage.court and stage.court.rally:
        entries.append(Entry("Replay the last rally", _key(stage, "R"), stage.replay_rally))
    if session.match and session.match.recording and library.is_recent(session.match.recording):
        label = "This game will be kept" if session.keeping else "Keep this game's recording"
        entries.append(Entry(label, "", lambda: setattr(session, "keeping", not session.keeping), stays=True))
    entries.append(Entry("Edit this world", _key(stage, "B"), stage.edit))
    return [*entries, Entry("Choose a game", "", session.finish), *_common(stage)]


def _common(stage: Stage) -> list[Entry]:
    set_up = partial(stage.choose, "Set-up", "", partial(_set_up, stage))
    return [
        *([headset.entry(stage)] if stage.screen.visor else _swings(stage)),
        Entry("Set-up", "Player, tracker, headset, calibration, sound", set_up),
        Entry("Quit", "", stage.quit),
    ]


def _key(stage: Stage, name: str) -> str:
    return "" if stage.screen.visor else f"{name} during play"


def _game(stage: Stage, name: str) -> Entry:
    file = load_game(name)
    best = stage.session.memory.best(stage.session.player_name, file.name)
    start = partial(_match, stage, file) if file.game.opponent else partial(stage.start, file)
    return Entry(file.name, file.game.summary + (f". Best: {best}" if best else ""), start)


def _more_games(stage: Stage) -> None:
    entries = [*(_game(stage, name) for name in GAMES + DRILLS if name not in FIRST_GAMES), BACK_ENTRY]
    stage.choose("More games", "", lambda: entries)


def _match(stage: Stage, file: GameFile) -> None:
    session = stage.session

    def entries() -> list[Entry]:
        level, difficulty = (
            session.opponent or file.game.opponent or 1,
            session.difficulty or file.game.difficulty,
        )
        harder = partial(setattr, session, "difficulty", _after(difficulty, list(DIFFICULTIES)))
        return [
            Entry("Play", "", partial(stage.start, file)),
            Entry(
                f"Opponent: level {level}",
                LEVELS[level],
                partial(setattr, session, "opponent", level % 5 + 1),
                True,
            ),
            Entry(f"Difficulty: {difficulty}", DIFFICULTIES[difficulty], harder, True),
            BACK_ENTRY,
        ]

    stage.choose(file.name, file.game.summary, entries)


def _after(current: str, choices: list[str]) -> str:
    """The next of a ring of choices."""
    return choices[(choices.index(current) + 1) % len(choices) if current in choices else 0]


def _swings(stage: Stage) -> list[Entry]:
    memory = stage.session.memory

    def toggle() -> None:
        memory.automatic_swings = not memory.automatic_swings
        memory.save()

    if not stage.session.source.is_mouse:
        return []
    if memory.automatic_swings:
        return [Entry("Swings: automatic", "Just point at the ring", toggle, stays=True)]
    return [Entry("Swings: by click", "Choose this to swing automatically", toggle, stays=True)]


def _set_up(stage: Stage) -> list[Entry]:
    session, names = stage.session, list_players()
    other, roles = session.other_choice.tracker, session.source.roles().values()
    entries = [
        Entry(
            f"Tracker: {session.source.choice.tracker}",
            "Look for one on the serial ports" if other == "auto" else f"Change to {other}",
            session.swap_source,
            stays=True,
        ),
        Entry(f"Sensors: {', '.join(roles)}", _key(stage, "Tab"), session.next_roles, stays=True)
        if session.source.sensors()
        else Entry("Sensors: none yet", "Looking for the tracker", lambda: None, stays=True),
    ]
    if names:
        change = partial(session.use_player, _after(session.player_name, names))
        entries.insert(0, Entry(f"Player: {session.player_name}", "Choose to change", change, stays=True))
    if session.source.live and session.source.choice.kind != "openxr":
        entries.append(Entry("Find the sensors", "Wave your racquet hand", stage.find_stations))
    if session.source.live:
        entries.append(Entry("Calibrate", "Fit the avatar to your body, in half a minute", stage.calibrate))
    return [
        *entries,
        headset.entry(stage),
        Entry(
            f"Sound: {'off' if session.memory.muted else 'on'}", _key(stage, "M"), stage.toggle_sound, True
        ),
        Entry("Control panel", "Measurements, sensors, recordings and the world", stage.open_panel, True),
        BACK_ENTRY,
    ]


def _replays(stage: Stage, first: int) -> None:
    paths, later = library.recordings(), first + RECORDINGS_A_PAGE
    entries = [
        Entry(path.stem, "" if library.is_recent(path) else "Kept", partial(_recording, stage, path, first))
        for path in paths[first:later]
    ]
    if paths[later:]:
        entries.append(Entry("Earlier games", "", partial(_replays, stage, later)))
    subtitle = (
        "The oldest go when there are two hours of them" if paths else "Games that you play appear here"
    )
    stage.choose("Replays", subtitle, lambda: [*entries, BACK_ENTRY])


def _recording(stage: Stage, path: Path, first: int) -> None:
    back = partial(_replays, stage, first)

    def keep() -> None:
        library.keep(path)
        back()

    entries = [Entry("Watch", "", partial(stage.watch, path), stays=True)]
    if library.is_recent(path):
        entries.append(Entry("Keep", "It will never be deleted", keep))
    stage.choose("Replay", path.stem, lambda: [*entries, Entry("Back", "", back)], back)
