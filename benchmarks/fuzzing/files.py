"""Parsers of the files that people type, and of those that Backwall keeps."""

import json
from contextlib import closing
from pathlib import Path

from app.editor import drafts
from app.editor.changes import applied
from app.hub import inspector
from app.hub.keys import load_keys
from app.memory import recall
from app.site.drawing import as_text
from app.site.key import load_key
from app.site.listing import listing
from app.site.loading import SHIPPED_FOLDER, load_site
from app.site.sgct import import_site
from app.study.order import plan
from app.study.protocol import load_study
from app.study.results import Results
from benchmarks.fuzzing.mutations import JSON, TOML, as_bytes
from benchmarks.fuzzing.reading import finite, saved
from engine import events
from engine.files import user_folder
from engine.network.invitation import load_invitation
from engine.network.journal import Journal
from engine.network.sequencer import Sequencer
from games.file import load_game
from games.game import Game
from tests.app.site import test_sgct as sgct
from tests.formats.kept import FOLDER, content
from tracking.player import Player, read_player

WORLD = str(FOLDER / "world.toml")


def play(file, player):
    game = Game(file, player)
    for edits in ([events.Serve()], [], []):
        finite(game.tick([], edits).poses)


def players():
    file = load_game("paddle")
    yield (
        content("player.toml"),
        TOML,
        saved("player.toml", lambda path: play(file, read_player(path).complete())),
    )


def worlds():
    read = saved("world.toml", lambda path: play(load_game(str(path)), Player()))
    yield content("world.toml"), TOML, read
    for name in ("racquetball", "bullseye", "squash", "wind-tunnel"):
        file = load_game(name)
        yield Path(file.folder, file.filename).read_bytes(), TOML, read


def protocols():
    yield (
        content("protocol.toml"),
        TOML,
        saved("study.toml", lambda path: plan(load_study(str(path)), 1, "P")),
    )


def sites():
    for shipped in sorted(SHIPPED_FOLDER.glob("*.toml")):
        yield (
            shipped.read_bytes(),
            TOML,
            saved("site.toml", lambda path: [*as_text(site := load_site(str(path))), *listing(site, None)]),
        )


def sgct_files():
    read = saved("in.json", lambda path: import_site(path, path.with_name("out.toml"), 0.0, True))
    turned = sgct.planar(orientation={"yaw": 30, "pitch": 5, "roll": 0}, offset=sgct.xyz(0, 1, 0), distance=2)
    placed = {"projection": sgct.PLANE, "pos": sgct.xyz(0, 0), "size": sgct.xyz(0.5, 1), "tracked": True}
    user = {"pos": sgct.xyz(0, 0, 4), "eyeseparation": 0.06, "tracking": {"tracker": "a", "device": "b"}}
    config = sgct.cluster(placed, turned, user=user, name="front", stereo="side_by_side", pos=sgct.xyz(0, 0))
    yield json.dumps(config).encode(), JSON, read


def invitations():
    yield (
        content("invitation.toml"),
        (*TOML, as_bytes),
        saved("seat.toml", lambda path: load_invitation(path).number),
    )


def stored():
    protocol, wall, world = (
        load_study(str(FOLDER / "protocol.toml")).protocol,
        load_site("wall"),
        load_game(WORLD),
    )
    for name, read in {
        "memory.json": lambda _: recall().save(),
        "keys.json": lambda path: load_keys(path.parent).revoked,
        "site.key": lambda _: load_key(wall),
        "001-P1/progress.json": lambda _: Results(user_folder(), protocol, "P1", None, True).save(),
        "unsaved/unsaved.json": lambda _: [
            applied(world, draft.changes) for draft in drafts.waiting().values()
        ],
    }.items():
        yield content(Path(name).name), JSON, saved(name, read)


def journals():
    def read(path):
        with closing(Journal(path)) as journal:
            Sequencer("yard", room, journal, None, None).snapshot()

    room = inspector.load(WORLD, 10, False)[0]["yard"]
    yield content("rooms.sqlite"), (as_bytes,), saved("rooms.sqlite", read)


PARSERS = (players, worlds, protocols, sites, sgct_files, invitations, stored, journals)
