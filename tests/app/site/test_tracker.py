"""The site's tracker, in every command that reads one."""

import pytest

from app.cli import command_line
from app.site.loading import load_site
from app.site.tracker import connected, meant
from app.source import Choice
from engine.errors import UserError
from engine.events import PlaceTracker
from engine.spatial.pose import Pose
from tests.app.walls.rooms import run, write_site
from tracking.recording.reader import Recording

HUNG = Pose((0.0, 2.0, 0.0), (1.0, 0.0, 0.0, 0.0))
PROTOCOL = """
name = "Short"
game = "paddle"
seconds = 1
practice = 0
blocks = 1
trials = 1
[[condition]]
name = "only"
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    rows = (f"{n / 40},{station},{station},0,0,0,0,0,1" for n in range(60) for station in (1, 2, 3))
    (tmp_path / "still.csv").write_text("\n".join(["time,sensor,x,y,z,qx,qy,qz,qw", *rows]))
    hung = {"sensors": ["back", "elbow", "hand"], "position": HUNG.position, "rotation": HUNG.rotation}
    trackers = [
        {"name": "log", "device": "log:still.csv", **hung},
        {"name": "serial", "device": "fastrak:COM9", "baud": 9600, "hemisphere": "lower", **hung},
    ]
    monkeypatch.setenv("BACKWALL_SITE", str(path := write_site(tmp_path, tracker=trackers)))
    return load_site(str(path))


def test_a_typed_device_that_the_site_lists_keeps_its_place(site):
    usual, serial = site.trackers
    typed = (None, "Fastrak:COM9", "fastrak:COM8", "mouse")
    assert [meant(site, usual, each) for each in typed] == [usual, serial, None, None]
    with connected(site, serial, Choice()) as choice:
        assert (choice.baud, choice.hemisphere, choice.site_from_tracker) == (9600, "lower", HUNG)


@pytest.mark.parametrize(
    ("typed", "stations"),
    [
        ("hand,back", {"hand": 3, "back": 1}),
        ("hand,head", {"hand": 1, "head": 2}),
        ("hand,back,elbow", {"hand": 1, "back": 2, "elbow": 3}),
    ],
)
def test_typed_roles_choose_among_the_sites_or_else_replace_them(site, typed, stations):
    sensors = run("play", "paddle", "--headless", "--seconds", 0.1, "--sensors", typed)["sensors"]
    assert {role: pose[0] for role, pose in sensors.items()} == stations


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"tracker": [{"name": "t", "device": "log:gone.csv"}]},
            r'tracker "t": device: there is no file .*gone',
        ),
        (
            {
                "tracker": [{"name": "t", "device": "auto", "sensors": ["hand"]}],
                "wand": {"sensor": "offhand"},
            },
            'wand: sensor is "offhand", which no tracker has',
        ),
    ],
)
def test_a_missing_log_or_wand_is_refused(tmp_path, tables, message):
    with pytest.raises(UserError, match=message):
        load_site(str(write_site(tmp_path, **tables)))


def test_track_shows_the_sites_tracker(site, monkeypatch):
    assert {role: pose[0] for role, pose in run("track")["sensors"].items()} == {
        "back": 1,
        "elbow": 2,
        "hand": 3,
    }
    monkeypatch.delenv("BACKWALL_SITE")
    with pytest.raises(UserError, match="no site names a tracker"):
        run("track")


def test_the_guide_is_given_the_sites_tracker(site, monkeypatch):
    def refuse(choice, *_):
        raise UserError(f"{choice.tracker} {choice.roles}")

    monkeypatch.setattr("app.guiding.calibrate_alone", refuse)
    with pytest.raises(UserError, match=r"still\.csv \('back', 'elbow', 'hand'\)"):
        run("calibrate", "--headless")


def test_a_study_uses_the_sites_tracker_as_it_hangs(site, tmp_path):
    (tmp_path / "short.toml").write_text(PROTOCOL)
    line = ["study", tmp_path / "short.toml", "--participant", "P1", "--headless", "--out", tmp_path / "out"]
    command_line()(list(map(str, line)), standalone_mode=False)
    (path,) = (tmp_path / "out").rglob("*.mcap")
    with Recording(path) as recording:
        assert PlaceTracker(HUNG) in next(recording.inputs())[1]
    assert run("replay", path, "--verify")["sensors"]["hand"][0] == 3
