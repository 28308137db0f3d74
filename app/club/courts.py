"""What is played on the clubhouse's courts."""

import functools
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.errors import UserError
from engine.network.protocol import Tables
from engine.network.room import Room
from engine.properties import checked
from games.file import GameFile, load_game

if TYPE_CHECKING:  # the hub's inspector has no use for Zenoh
    from engine.network.client import Client

GAMES = {"racquetball": "racquetball", "squash": "squash-match"}  # by sport

regulation = functools.cache(load_game)


def court_game(typed: str) -> str:
    """The game that somebody means by `--game`."""
    if game := GAMES.get(typed.strip().lower().removesuffix("-match")):
        return game
    raise UserError(f'--game is "{typed}", but two people can play only {" or ".join(GAMES.values())}')


def courts_of(file: GameFile) -> dict[str | None, str]:
    """The game of each room that a portal tagged as a court leads to, and of a first room with a match."""
    courts = {
        getattr(item, "to", None): game
        for item in file.objects
        for sport, game in GAMES.items()
        if f"{sport}-court" in item.tags
    }
    return courts | ({file.room(None).name: GAMES[file.game.match.sport]} if file.game.match else {})


def file_of(client: "Client", tables: Tables) -> GameFile:
    return replace(checked(tables, GameFile, "the room"), folder=str(client.folder or ""))


def game_in(client: "Client", room: Room) -> GameFile:
    """A world that was hosted with a match of its own is played as it is written."""
    if room.name == next(iter(client.rooms)) and room.world["game"]["match"]:
        return file_of(client, room.world)
    return regulation(client.courts[room.name])
