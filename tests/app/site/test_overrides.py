import shutil

from app.memory import Memory, recall
from app.site.overrides import checked_overrides, overridden
from app.site.settings import checked_settings, memory_at, tracking_edits, viewing_at
from app.viewing import Viewing
from engine.events import SetProperty
from engine.files import user_folder
from engine.properties import checked
from engine.world.file import WorldFile

OBJECTS = [
    {"name": "a", "type": "ball", "tags": ["Loud", "big"], "colour": "#111111"},
    {"name": "b", "type": "wall", "size": [1, 1], "tags": ["loud"]},
    {"name": "c", "type": "ball"},
]
OVERRIDES = checked_overrides(
    {"LOUD": {"Colour": "#00ff00", "radius": 0.1}, "big": {"radius": "0.3"}}, "site"
)


def test_tagged_objects_take_the_properties_that_they_have():
    file = checked({"object": OBJECTS}, WorldFile, "world")
    a, b, c = overridden(file, OVERRIDES).objects
    assert (a.colour, a.radius, b.colour) == ("#00ff00", 0.3, "#00ff00")
    assert c == file.objects[2] and file.objects[0].colour == "#111111"


def test_an_objects_own_values_are_overridden_one_by_one():
    file = checked({"object": [OBJECTS[0] | {"values": {"charge": 1, "heat": 2}}]}, WorldFile, "world")
    overrides = checked_overrides({"big": {"values": {"charge": 5, "wet": 1}}}, "site")
    played = overridden(file, overrides)
    assert played.objects[0].values == {"charge": 5, "heat": 2, "wet": 1}


def test_a_typed_option_beats_the_site():
    table = {
        "Picture": {"size": "800x600", "display": "Anaglyph"},
        "picture.quality": 2,
        "sound.speakers": "quad",
    }
    settings = checked_settings(table, "site")
    viewing = viewing_at(settings, Viewing(size="320x200"), typed=["display"])
    assert (viewing.size, viewing.display, viewing.quality, viewing.speakers) == (
        "320x200",
        "desktop",
        2,
        "quad",
    )
    assert viewing_at(settings, Viewing()).display == "anaglyph"


def test_tracking_settings_become_edits():
    settings = checked_settings({"tracking": {"smoothing": False}, "sound.muted": True}, "site")
    assert tracking_edits(settings) == [SetProperty("tracking", "smoothing", False)]


def test_the_sites_settings_are_never_saved_and_need_none_saved():
    settings = checked_settings({"sound.muted": True, "headset": {"seated": False, "ceiling_m": 2.2}}, "site")
    own = Memory()
    own.headset.seated = True
    own.save()
    memory = memory_at(settings)
    assert (memory.muted, memory.headset.seated, memory.headset.ceiling_m) == (True, False, 2.2)
    memory.automatic_swings = own.automatic_swings = True
    for each in (own, memory):
        each.note_rally("Ada", "Squash", 7)
    assert recall() == own and memory.muted
    shutil.rmtree(user_folder())
    memory_at(settings).save()
    assert recall() == Memory()
