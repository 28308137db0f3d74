import socket
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.site.emulation import tracker_spec
from app.site.listing import listing
from app.site.loading import SHIPPED, SHIPPED_FOLDER, find_site, load_site
from app.site.parsing import parse_site
from app.site.roles import duties, own_computers, own_duty
from engine.errors import UserError
from engine.files import user_folder
from tests.systems import unix_only
from tracking.live.tracker import LiveTracker

FRONT = """
[[screen]]
name = "front"
lower_left = [-1.5, 0, -1.5]
lower_right = [1.5, 0, -1.5]
upper_left = [-1.5, 2.4, -1.5]
pixels = [1280, 1024]
"""
TWO = '[[computer]]\nname = "a"\n[[computer]]\nname = "b"\nport = 7470\n'


def site_of(text):
    return parse_site(tomllib.loads(text), Path("lab.toml"))


def test_a_screen_alone_is_a_site_of_one_computer():
    duty = own_duty(site_of(FRONT))
    assert duty.simulates and not duty.configuration.nodes
    assert (duty.overlay, duty.sound, duty.tracker) == ("front", "auto", None)
    assert duty.screens[0].corners[2] == (1.5, 2.4, -1.5)


def test_a_name_may_be_typed_in_any_case_and_with_any_accents():
    site = site_of(FRONT.replace("front", "Écran (côté)") + '[overlay]\nscreen = "e\u0301cran (côté)"')
    assert own_duty(site).overlay == "Écran (côté)"


def test_the_option_beats_the_variable_which_beats_the_folder(monkeypatch):
    monkeypatch.delenv("BACKWALL_SITE", raising=False)
    assert find_site() is None
    user_folder().mkdir()
    (user_folder() / "site.toml").write_text('name = "Mine"')
    assert find_site().name == "Mine"
    monkeypatch.setenv("BACKWALL_SITE", "lab")
    assert (find_site().name, find_site("Desktop").name) == ("Fastrak lab", "Desktop")
    monkeypatch.setenv("BACKWALL_SITE", "gone.toml")
    with pytest.raises(UserError, match=r'BACKWALL_SITE: there is no site or file "gone\.toml"'):
        find_site()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("version = 2", "version is 2"),
        (FRONT + 'computer = "pc"', 'screen "front": computer: there is no computer "pc"'),
        (
            FRONT + '[overlay]\nscreen = "back"',
            'overlay: screen: there is no screen "back"; choose from front',
        ),
        ('[[projector]]\nname = "p"\nswitch = "s"', 'projector "p": switch: there is no switch "s"'),
        (
            TWO + '[[configuration]]\nname = "c"\nnodes = ["z"]',
            'configuration "c": nodes: there is no computer "z"',
        ),
        (TWO + '[[configuration]]\nname = "c"\nnodes = ["b"]', '"b" would neither draw nor play sound'),
        (
            TWO + '[[configuration]]\nname = "c"\nnodes = ["a"]',
            'primary and nodes: the name "a" is given twice',
        ),
        ('[[application]]\nname = "x"\nworld = "squash"\nconfiguration = "c"', 'no configuration "c"'),
        ('[[application]]\nname = "x"\nworld = "gone.toml"', 'world: there is no game or file "gone.toml"'),
        (FRONT + 'blend_mask = "~edge.png"', "blend_mask: there is no file ~edge.png"),
        (TWO.replace("7470", "7461"), 'computer "b": port 7461'),
        (FRONT + FRONT.replace("front", "Front"), 'screen: the name "Front" is given twice'),
        (
            FRONT.replace("[1.5, 0,", "[-1.5, 0,"),
            'screen "front": lower_right is [-1.5, 0.0, -1.5], the same',
        ),
        (FRONT.replace("[-1.5, 2.4,", "[0, 0,"), "an angle of 0.0 degrees"),
        (FRONT.replace("[-1.5, 2.4,", "[1.5, 2.4,"), "an angle of 38.7 degrees"),
        (FRONT.replace(", -1.5]", ", 1.5]"), "is not in front of it"),
        (FRONT.replace("2.4", "nan"), "upper_left number 2 is NaN"),
        (FRONT.replace("1280", '"wide"'), 'pixels number 1 is "wide"'),
        (FRONT.replace('"front"', '"../front"'), 'name is "../front", but must be a name'),
        (FRONT + 'blend_mask = "edge.png"', "blend_mask: there is no file edge.png"),
        (
            "[settings]\nwindow.size = 1",
            'settings: there is no setting "window.size"; choose from picture.display',
        ),
        ("[settings]\npicture.sise = 1", 'there is no setting "picture.sise"'),
        ('[settings]\nsound.muted = "loud"', 'settings: sound.muted is "loud", but must be true or false'),
        ('[settings]\n"sound.muted" = true\nsound.muted = true', "sound.muted is given twice"),
        ("settings = 3", "settings must be a table"),
        ('[override.ball]\ncolor = "#00ff00"', 'override.ball: there is no property "color"'),
        ('[override.ball]\nname = "other"', 'there is no property "name" to override'),
        ('[override.ball]\nradius = "big"', 'override.ball: radius is "big", but must be a number'),
        ('[override]\ncolour = "#00ff00"', 'override.colour is "#00ff00", but must be a table'),
        (
            '[[tracker]]\nname = "t"\ndevice = "fastrak"',
            'tracker "t": device: the tracker "fastrak" needs a port',
        ),
        ('[[tracker]]\nname = "t"\ndevice = "vrpn:T@localhost"', "which way is up"),
        ('[[tracker]]\nname = "t"\ndevice = "auto"\nsensors = ["back"]', "list hand"),
        ("[wand]\nserve = 1\nmenu = 1", "wand: serve and menu are both button 1"),
        ('[[speaker]]\nname = "s"\nposition = [1, 1, 1]', "2 to 8 speakers, but this has 1"),
        ('[[switch]]\nname = "s"\non = "pdu 1 on"', 'on is "pdu 1 on", but must be a list'),
        ('[[switch]]\nname = "s"\non = ["pdu"]', "off names no command"),
    ],
)
def test_a_mistake_is_refused_with_file_and_key(text, said):
    with pytest.raises(UserError) as refusal:
        site_of(text)
    assert str(refusal.value).startswith("lab.toml: ") and said in str(refusal.value)


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


ANYTHING = st.recursive(
    st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["left", "primary", "~x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from(SHIPPED), st.integers(0, 10_000), ANYTHING)
def test_any_value_anywhere_gives_a_site_or_a_message(name, index, value):
    tables = tomllib.loads((SHIPPED_FOLDER / f"{name}.toml").read_text())
    every = list(places(tables))
    owner, key = every[index % len(every)]
    owner[key] = value
    try:
        assert duties(parse_site(tables, Path("lab.toml")))[0].simulates
    except UserError as error:
        assert str(error).startswith("lab.toml")


def test_each_screen_has_one_computer_and_a_laptop_has_them_all():
    cave = load_site("cave")
    assert [len(duty.screens) for duty in duties(cave, "laptop")] == [4]
    cluster = duties(cave, "cluster")
    assert [[screen.name for screen in duty.screens] for duty in cluster] == [
        [],
        ["left"],
        ["front"],
        ["right"],
        ["floor"],
    ]
    assert (
        [bool(duty.sound) for duty in cluster]
        == [bool(duty.tracker) for duty in cluster]
        == [True, *[False] * 4]
    )
    assert own_duty(cave, "cluster").simulates and not own_duty(cave, "cluster", "Floor").simulates
    with pytest.raises(UserError, match='"laptop" has no part for floor'):
        own_duty(cave, "laptop", "floor")


def test_a_machine_knows_itself_by_its_address(monkeypatch):
    def bind(_, address):
        if address[0] != "127.0.0.9":
            raise OSError("cannot assign requested address")

    monkeypatch.setattr(socket.socket, "bind", bind)
    site = site_of(TWO + 'address = "127.0.0.9"' + FRONT + 'computer = "b"')
    duty = own_duty(site)
    assert (duty.computer.name, duty.primary.name, duty.simulates) == ("b", "a", False)
    monkeypatch.setenv("BACKWALL_COMPUTER", "a")
    assert own_duty(site).simulates
    monkeypatch.delenv("BACKWALL_COMPUTER")
    with pytest.raises(UserError, match="has the address of none of a"):
        own_computers(site_of(TWO))


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_site_needs_nothing_but_a_laptop(name):
    site = load_site(name)
    (duty,) = duties(site)
    assert duty.tracker is None or duty.tracker.emulated
    assert all(each.emulated for each in (*site.projectors, *site.switches))
    assert all(each.on_loopback for each in site.computers)
    assert "is valid" in next(listing(site))


@unix_only
def test_an_emulated_tracker_wears_the_sites_sensors():
    site = load_site("headset")
    with tracker_spec(site, site.trackers[0]) as spec:
        tracker, heights = LiveTracker(spec), {}
        try:
            for _ in range(6000):
                heights |= {sample.sensor: sample.pose.position[1] for sample in tracker.read()}
                if len(heights) == 2:
                    break
                time.sleep(0.01)
        finally:
            tracker.close()
    assert 0.3 < heights["2"] < 0.45  # the head, above the transmitter; the back would be at 0.15


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"world = '{SHIPPED_FOLDER / 'lab.toml'}'", 'application "x": world: .*there is no key "settings"'),
        ('world = "squash"\narguments = ["--autoplay", "9"]', 'application "x": arguments: .*--autoplay'),
        ('world = "squash"\narguments = ["--help"]', 'application "x": arguments: No such option'),
    ],
)
def test_check_tries_the_applications(line, said):
    with pytest.raises(UserError, match=said):
        list(listing(site_of(f'[[application]]\nname = "x"\n{line}')))


def test_check_lists_overrides_and_draws(backwall, tmp_path):
    text = FRONT + '[override.match-ball]\ncolour = "#00ff00"\n[settings]\npicture.quality = 1'
    (tmp_path / "lab.toml").write_text(text, "utf-8")
    said = backwall("site", "check", "lab.toml", "--world", "squash", "--picture", "lab.png").stdout
    assert "picture.quality = 1" in said and 'Overridden in squash\n  blue  colour = "#00ff00"' in said
    drawing = said.partition("(@)")[2]
    assert drawing.count("+") == 4 and "front" in drawing
    assert (tmp_path / "lab.png").read_bytes().startswith(b"\x89PNG")


def test_with_no_site_nothing_that_reads_one_is_imported():
    script = "import sys, app.walls.where as w; w.Where().run(None, print); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {name for name in loaded.split() if name.startswith("app.site.")} == {"app.site.loading"}
