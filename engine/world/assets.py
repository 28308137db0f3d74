"""The models and sounds that a world names. All lie in or below its folder."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.meshes import read_mesh
from engine.spatial.vector import Vector
from engine.world.catalogue import interactions
from engine.world.file import Cell
from engine.world.objects import AnyObject, Modelled, Sound, Trigger

SOUND_SUFFIXES = (".wav", ".ogg", ".flac")
LONGEST_SOUND_S = 300.0
MOST_TRIANGLES = 2_000_000  # in all the models of a room
WIDEST_M = 1e4


class Model(NamedTuple):
    path: str
    centre: Vector  # of its bounds
    size: Vector
    triangles: int


class Clip(NamedTuple):
    path: str
    seconds: float


def named_sounds(objects: Iterable[AnyObject], cells: Iterable[Cell]) -> Iterator[tuple[str, str]]:
    """Each with the key that names it."""
    for item in objects:
        if isinstance(item, Sound | Trigger) and item.sound:
            yield f'object "{item.name}": sound', item.sound
        for frame in item.frames if isinstance(item, Modelled) else ():
            if frame.sound:
                yield f'object "{item.name}": frames: sound', frame.sound
    for cell in cells:
        for each in cell.do:
            for key, slot in interactions()[each["name"]].slots.items():
                if slot.kind == "sound" and each.get(key):
                    yield f'interaction from "{cell.actor}" to "{cell.target}": {key}', each[key]


class Assets:
    """Each file is looked at once."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._models: dict[str, Model] = {}
        self.clips: dict[str, Clip] = {}

    def model(self, name: str, where: str) -> Model:
        if name not in self._models:
            try:
                path = self._place(name)
                vertices, corners, _ = read_mesh(path)
            except UserError as error:
                raise UserError(f"{where}: {error}") from None
            low, high = np.min(vertices[:, :3], axis=0), np.max(vertices[:, :3], axis=0)
            centre, size = (tuple(each.tolist()) for each in ((low + high) / 2, high - low))
            self._models[name] = Model(str(path), centre, size, len(corners))
            if sum(model.triangles for model in self._models.values()) > MOST_TRIANGLES:
                raise UserError(
                    f"{where}: the room's models have over {MOST_TRIANGLES:,} triangles; use fewer"
                )
        return self._models[name]

    def clip(self, name: str, where: str) -> Clip:
        if name not in self.clips:
            try:
                path = self._place(name)
                self.clips[name] = Clip(str(path), _seconds(path, path.stat().st_mtime_ns))
            except UserError as error:
                raise UserError(f"{where}: {error}") from None
        return self.clips[name]

    def _place(self, name: str) -> Path:
        if not self._folder:
            raise UserError(f'"{name}" cannot be found, because this world has no folder; save it first')
        try:
            folder = Path(self._folder).resolve()
            path = (folder / name.replace("\\", "/")).resolve()
            if PureWindowsPath(name).anchor or not path.is_relative_to(folder):
                raise UserError(f'"{name}" is outside the world\'s folder; copy it into {folder}')
            if not path.is_file():
                raise UserError(f"there is no file {path}; put it there, or mend the name")
        except (OSError, ValueError, RuntimeError):
            raise UserError(f"{name!r:.80} cannot be the name of a file") from None
        return path


@functools.lru_cache(maxsize=512)
def _seconds(path: Path, changed_ns: int) -> float:
    import soundfile

    if path.suffix.lower() not in SOUND_SUFFIXES:
        raise UserError(f"{path} is not a sound; save it as {', '.join(SOUND_SUFFIXES)}")
    try:
        seconds = float(soundfile.info(path).duration)
    except soundfile.SoundFileError:
        raise UserError(f"cannot read the sound {path}; save it again as WAV, OGG or FLAC") from None
    if not 0 < seconds <= LONGEST_SOUND_S:
        raise UserError(f"{path} lasts {seconds:g} s; use a sound of up to {LONGEST_SOUND_S:g} s")
    return seconds
