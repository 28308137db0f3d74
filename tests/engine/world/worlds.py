import tomllib

from engine.properties import checked
from engine.world.file import WorldFile
from engine.world.world import World

RADIUS = 0.028575
FLOOR = {"name": "ground", "type": "floor", "size": [200, 200]}


def ball(**keys):
    return {"name": "blue", "type": "ball", **keys}


def world(*objects, **keys):
    return World(checked({"object": list(objects), **keys}, WorldFile, "test"))


def from_text(text):
    return World(checked(tomllib.loads(text), WorldFile, "test.toml"))


def follow(running, seconds):
    """The first ball's position, rotation, velocity and spin at each tick, and the contacts."""
    trail = running.new_trail(round(seconds * 120))
    contacts = list(running.step(len(trail), trail))
    return trail[:, 0], contacts


def cell(actor, target, *do):
    return {"from": actor, "to": target, "do": list(do)}


def space(*tables, **keys):
    """Objects and cells, with no gravity and no air."""
    cells = [table for table in tables if "do" in table]
    objects = [table for table in tables if "do" not in table]
    return world(*objects, interaction=cells, gravity=0, air_density=0, **keys)
