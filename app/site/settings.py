"""The settings that a site can override, by path. An option that was typed still wins."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec

from app.memory import Memory, recall
from app.viewing import SIZE, Display, Viewing
from engine.display.pacing import QUALITIES
from engine.errors import UserError
from engine.events import SetProperty
from engine.properties import as_tables, checked, quantity
from games.rules import Difficulty
from tracking.rig import Tracking

Settings = Mapping[str, Any]  # values by path


class Picture(msgspec.Struct):
    """Each is the option of `play` with that name."""

    display: Display = "desktop"
    size: Annotated[str, msgspec.Meta(pattern=rf"^{SIZE.pattern}\Z", description='such as "960x540"')] = ""
    full_screen: bool = False
    quality: Annotated[int, quantity("", 0, len(QUALITIES) - 1)] = 0
    eye_spacing: Annotated[float, quantity("m", -1, 1)] = 0.0
    convergence: Annotated[float, quantity("m", 0.1, 1e9)] = 1.0
    unsqueezed: bool = False


class Sound(msgspec.Struct):
    speakers: Literal["auto", "headphones", "stereo", "quad", "5.1", "7.1", "cube"] = "auto"
    muted: bool = False


class Play(msgspec.Struct):
    automatic_swings: bool = False
    difficulty: Difficulty = "easy"
    opponent: Annotated[int, quantity("", 1, 5)] = 1


class Headset(msgspec.Struct):
    seated: bool = False
    blink: bool = False
    ceiling_m: Annotated[float, quantity("m", 1, 100)] = 3.0


GROUPS: dict[str, type[msgspec.Struct]] = {
    "picture": Picture,
    "sound": Sound,
    "play": Play,
    "headset": Headset,
    "tracking": Tracking,
}
# The settings that are otherwise saved between runs, with their places in `Memory`.
SAVED = {"sound.muted": "muted", "play.automatic_swings": "automatic_swings"} | {
    f"headset.{key}": f"headset.{key}" for key in Headset.__struct_fields__
}


def checked_settings(table: Any, where: str) -> dict[str, Any]:
    """From a file's table, in which a path may be one quoted key or nested tables."""
    if not isinstance(table, dict | None):
        raise UserError(f"{where} must be a table, with lines such as picture.quality = 0")
    settings: dict[str, Any] = {}
    for path, value in _flattened(table or {}):
        group, _, key = path.partition(".")
        if group not in GROUPS or not key:
            paths = (f"{name}.{key}" for name in GROUPS for key in GROUPS[name].__struct_fields__)
            raise UserError(f'{where}: there is no setting "{path[:60]}"; choose from {", ".join(paths)}')
        if path in settings:
            raise UserError(f"{where}: {path} is given twice; remove one")
        try:
            settings[path] = as_tables(checked({key: value}, GROUPS[group], group))[key]
        except UserError as error:
            reason = (
                str(error)
                .replace(f"{group}: {key} ", f"{path} ")
                .replace(f'key "{key}"', f'setting "{path}"')
            )
            raise UserError(f"{where}: {reason}") from None
    return settings


def viewing_at(settings: Settings, viewing: Viewing, typed: Collection[str] = ()) -> Viewing:
    """An option counts as typed if it is named in `typed`, or does not have its default."""
    wanted = _group(settings, "picture") | _group(settings, "sound")
    free = (f.name for f in dataclasses.fields(viewing) if getattr(viewing, f.name) == f.default)
    return dataclasses.replace(
        viewing, **{key: wanted[key] for key in free if key in wanted and key not in typed}
    )


def memory_at(settings: Settings) -> Memory:
    """What was saved, under the site's values. Saving it keeps the player's own values of those."""
    own = recall()
    places = {place: settings[path] for path, place in SAVED.items() if path in settings}

    class Overridden(Memory):
        def save(self) -> None:
            _with_values(self, Memory, {place: getattr(*_owner(own, place)) for place in places}).save()

    return _with_values(own, Overridden, places)


def tracking_edits(settings: Settings) -> list[SetProperty]:
    """To post when a game starts."""
    return [SetProperty("tracking", key, value) for key, value in _group(settings, "tracking").items()]


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for group, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{group}.{key}".lower(), item) for key, item in value.items())
        else:
            yield group.lower(), value


def _group(settings: Settings, group: str) -> dict[str, Any]:
    return {path.partition(".")[2]: value for path, value in settings.items() if path.startswith(f"{group}.")}


def _owner(memory: Memory, place: str) -> tuple[object, str]:
    table, _, key = place.rpartition(".")
    return getattr(memory, table) if table else memory, key


def _with_values(memory: Memory, kind: type[Memory], places: Mapping[str, Any]) -> Memory:
    copy = msgspec.json.decode(msgspec.json.encode(memory), type=kind)
    for place, value in places.items():
        setattr(*_owner(copy, place), value)
    return copy
