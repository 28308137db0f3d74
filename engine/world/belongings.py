"""The files that must go with a world, when it is copied or served."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path

from engine.errors import UserError
from engine.meshes import SUFFIXES, read_mesh
from engine.world.assets import named_sounds
from engine.world.editing import edited, new_object
from engine.world.file import WorldFile
from engine.world.objects import Modelled


def belongings(file: WorldFile) -> list[str]:
    """The models and sounds of its objects, its cells and its own types, as plain paths from its folder."""
    for own in file.types:
        with suppress(UserError):  # a type need not say all that an object must
            file = edited(file, new_object(file, own["name"]))
    sounds = (name for _, name in named_sounds(file.objects, file.cells))
    models = (name for item in file.objects if isinstance(item, Modelled) for name in item.models)
    return sorted({_plain(name) for name in (*sounds, *models)})


def parts_of(name: str, folder: Path) -> list[str]:
    """One of the belongings, and the materials and textures that it refers to, if they are in the folder."""
    paths = read_mesh(folder / name).files if name.lower().endswith(SUFFIXES) else (folder / name,)
    names = (_plain(os.path.relpath(path, folder)) for path in paths)
    return [name for name in names if name.partition("/")[0] != ".."]


def _plain(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))
