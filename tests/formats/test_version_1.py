"""Every later release opens these files whole. The recording is in tests/tracking/recording."""

import csv
import json
import tomllib
from contextlib import closing

import msgspec
import pytest

from app.editor import drafts
from app.editor.changes import applied
from app.hub import inspector
from app.hub.keys import load_keys
from app.memory import recall
from app.site.key import KeyFile, load_key
from app.site.loading import load_site
from app.study.order import plan
from app.study.protocol import load_study
from app.study.results import Results
from engine.files import user_folder
from engine.network.invitation import load_invitation
from engine.network.journal import Journal
from engine.network.sequencer import Sequencer
from games.file import load_game
from tests.formats.kept import FOLDER, put
from tracking.player import read_player

OPENERS = {
    "player.toml": read_player,
    "world.toml": lambda path: load_game(str(path)),
    "wall-site.toml": lambda path: load_site(str(path)),
    "lab-site.toml": lambda path: load_site(str(path)),
    "protocol.toml": lambda path: load_study(str(path)).protocol,
    "invitation.toml": load_invitation,
    "memory.json": lambda path: recall(),
    "keys.json": lambda path: load_keys(path.parent),
    "site.key": lambda path: KeyFile(1, load_key(load_site("wall"))),
}


def lost(stored, opened, where=""):
    """Where a value of the file is not in what was opened, which may have more."""
    if isinstance(stored, str) and isinstance(opened, dict):  # an interaction given by its name alone
        stored = {"name": stored}
    if where == ".settings":  # a site's are opened under dotted keys
        stored = {f"{group}.{key}": value for group in stored for key, value in stored[group].items()}
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [at for key in stored for at in lost(stored[key], opened.get(key), f"{where}.{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [
            at for index, item in enumerate(stored) for at in lost(item, opened[index], f"{where}.{index}")
        ]
    return [] if stored == opened else [where]


def lost_from(path, opened):
    stored = (tomllib if path.suffix == ".toml" else json).loads(path.read_text("utf-8"))
    return lost(stored, json.loads(msgspec.json.encode(opened, enc_hook=str)))


@pytest.mark.parametrize("name", OPENERS)
def test_every_value_is_there(name):
    path = put(name)
    own_type = [".object.3.type"] if name == "world.toml" else []  # it is opened as a ball that is `like` one
    assert lost_from(path, OPENERS[name](path)) == own_type


def test_unsaved_edits_are_offered_and_can_be_made():
    path = put("unsaved/unsaved.json")
    draft = drafts.waiting()[path]
    assert lost_from(path, draft) == []
    world = applied(load_game(str(put("world.toml"))), draft.changes)
    objects = {item.name: item for item in world.objects}
    assert (world.gravity, objects["blue"].radius, objects["green"].position) == (3.0, 0.05, (2, 1, 0))
    assert "red" not in objects and (world.cells[-1].target, world.cells[-1].do) == ("green", ())


def test_a_study_is_resumed_with_the_same_trials_and_rows():
    path, study = put("001-P1/progress.json"), load_study(str(put("protocol.toml")))
    results = Results(user_folder(), study.protocol, "P1", None, dry_run=True)
    assert lost_from(path, results.progress) == []
    done = [(row.trial, row.condition, row.seed) for row, _ in results.progress.rows]
    assert [(trial.number, trial.setting.name, trial.seed) for trial in plan(study, 1, "P1")] == done
    results.save()
    stored, written = (
        list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
        for table in (FOLDER / "trials.csv", results.table)
    )
    assert len(stored) == 2 and lost(stored, written) == []


@pytest.mark.parametrize(
    ("old", "new", "radius"),
    [
        ("", "", 0.07),
        ("size = [6, 4]", "size = [6, 4]\nshared = false  # the default", 0.07),
        ("[6, 12]", "[6, 13]", None),
    ],
)
def test_a_hubs_room_has_its_edits_unless_the_worlds_file_has_changed(old, new, radius):
    world = put("world.toml").rename(user_folder() / "renamed.toml")
    world.write_text(world.read_text().replace(old, new))
    rooms, _ = inspector.load(str(world), 10, False)
    with closing(Journal(put("rooms.sqlite"))) as journal:
        state = Sequencer("yard", rooms["yard"], journal, pytest.fail, pytest.fail).state
    assert [item["radius"] for item in state.world["object"] if item["name"] == "blue"] == [radius]
    assert state.kept == ({("note", "door"): (1, b"hello")} if radius else {})
