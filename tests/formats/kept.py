"""Files as the first release wrote them. They are never written again: a new version gets a new folder."""

import json
from pathlib import Path

from engine.files import user_folder
from engine.network.certificates import Authority

FOLDER = Path(__file__).with_name("version_1")
NO_KEY = b"KEY REMOVED"  # stands where a private key was


def content(name):
    """With a new private key in the place of any that was taken out."""
    key = Authority.create().key
    spelt = key if name.endswith(".toml") else json.dumps(key)[1:-1]
    return (FOLDER / name).read_bytes().replace(NO_KEY, spelt.encode())


def put(place):
    """Copy the file of that name to a place in the settings folder."""
    path = user_folder() / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content(path.name))
    return path
