import signal
import subprocess
import sys
import time

import pytest

from app.study.protocol import load_study
from app.study.results import Results
from engine.errors import UserError
from tests.tracking.bench import plugged_in, virtual, wait_until
from tests.ui.report.games import Page, rows_of
from tracking.recording.reader import Recording
from ui.report.files import write_report

NAME = '=HYPERLINK("../x", "<b>Zoë</b>")'
DRY = ("study", "p.toml", "--out", "out", "--headless", "--autoplay", "3")
PROTOCOL = """
game = "squash"
seconds = {seconds}
rest_s = 1
[[condition]]
name = "plain"
sensors = ["hand", "back"]
[[condition]]
name = "odd"
sensors = ["hand"]
set.tracking.visible = "racquet"
set.tracking.delay_s = 0.05
set.blue.colour = "#00ff00"
"""


def write_protocol(tmp_path, seconds, more=""):
    (tmp_path / "p.toml").write_text(PROTOCOL.format(seconds=seconds) + more)


def trials(tmp_path, *keys):
    return [tuple(row[key] for key in keys) for row in rows_of(tmp_path / "out/trials.csv")]


def test_two_participants_get_opposite_orders_and_a_name_stays_text(backwall, tmp_path):
    write_protocol(tmp_path, 3)
    backwall(*DRY, "--participant", NAME)
    backwall(*DRY, "--participant", "P2")
    assert trials(tmp_path, "participant", "order") == [(f"'{NAME}", "1")] * 2 + [("P2", "2")] * 2
    assert trials(tmp_path, "condition")[:2] == trials(tmp_path, "condition")[:1:-1]
    assert set(trials(tmp_path, "status", "flags", "seconds")) == {("complete", "", "3.0")}
    assert set(trials(tmp_path, "condition", "sensors")) == {("plain", "hand back"), ("odd", "hand")}
    assert [row["column"] for row in rows_of(tmp_path / "out/columns.csv")] == list(
        rows_of(tmp_path / "out/trials.csv")[0]
    )
    for condition, path, hits, seed in trials(tmp_path, "condition", "recording", "hits", "seed"):
        with Recording(tmp_path / "out" / path) as recording:
            last = recording.snapshot(recording.tick_count - 1)
            assert (last.score.hits, recording.setup["seed"]) == (int(hits), int(seed))
        assert (
            (last.things[-1].colour == "#00ff00")
            == (not any(last.bodies[0].evidence))
            == (condition == "odd")
        )
    first = next(path for condition, path in trials(tmp_path, "condition", "recording") if condition == "odd")
    backwall("replay", f"out/{first}", "--verify", "--headless")
    write_report(tmp_path / "out" / first, tmp_path / "a.html", False)
    page = Page(tmp_path / "a.html")
    assert f"{NAME} · Squash" in page.texts and "b" not in page.tags
    assert "already done" in backwall(*DRY, "--participant", "p2").stderr
    assert len(trials(tmp_path, "trial")) == 4


def test_a_folder_refuses_another_protocol_or_world_and_mixes_no_dry_runs(tmp_path):
    def begin(seconds=1, world="gravity = 9", dry_run=False):
        (tmp_path / "p.toml").write_text(f'game = "w.toml"\nseconds = {seconds}\n[[condition]]\nname = "a"')
        (tmp_path / "w.toml").write_text(f'{world}\n[[object]]\nname = "blue"\ntype = "ball"')
        study = load_study(str(tmp_path / "p.toml"))
        Results(tmp_path / "out", study.protocol, "P1", None, dry_run, study.world).save()

    begin()
    begin(world="# The same, in other words.\ngravity=9")
    for key, value, said in (
        ("seconds", 2, "seconds differs"),
        ("world", "gravity = 8", "w.toml has changed"),
        ("dry_run", True, "real participants"),
    ):
        with pytest.raises(UserError, match=said):
            begin(**{key: value})


def test_a_broken_protocol_writes_nothing(backwall, tmp_path):
    write_protocol(tmp_path, 1, "set.room.gravity = true")
    assert '"odd": set: room: gravity' in backwall(*DRY, "--participant", "P1", fails=True).stderr
    assert not (tmp_path / "out").exists()


def test_a_killed_study_resumes_with_the_torn_trial_kept_and_marked(backwall, command, tmp_path):
    write_protocol(tmp_path, 30)
    with subprocess.Popen([*command, *DRY, "--participant", "P1"], cwd=tmp_path) as process:
        torn = tmp_path / "out/001-P1/trial-002.mcap"
        wait_until(lambda: torn.exists() and torn.stat().st_size > 50_000, 200)
        process.kill()
    kept = torn.read_bytes()
    assert "interrupted" in backwall(*DRY, "--participant", "P1").stderr
    assert trials(tmp_path, "trial", "attempt", "status") == [
        ("1", "1", "complete"),
        ("2", "1", "interrupted"),
        ("2", "2", "complete"),
    ]
    _, before, after = trials(tmp_path, "condition", "seed", "seconds")
    assert before[:2] == after[:2] and 0 < float(before[2]) < float(after[2]) and torn.read_bytes() == kept


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_failed_write_stops_the_study(backwall, tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    write_protocol(tmp_path, 5)
    backwall(*DRY, "--participant", "P1")  # compiles, which writes larger files
    result = backwall(*DRY, "--participant", "P2", fails=True, preexec_fn=small_disk)
    assert "cannot go on recording" in result.stderr
    assert [path.name for path in (tmp_path / "out/002-P2").glob("*.mcap")] == ["trial-001.mcap"]
    assert trials(tmp_path, "participant") == [("P1",)] * 2


def test_a_silent_sensor_flags_only_the_trials_that_use_it(backwall, tmp_path):
    write_protocol(tmp_path, 3)
    silent = {"hand": range(300, 330), "back": range(100, 150)}
    lines = [
        f"{step / 120},{role},0,{height},0,0,0,0,1\n"
        for step in range(400)
        for role, height in (("hand", 0.1), ("back", 0.4))
        if step not in silent[role]
    ]
    (tmp_path / "log.csv").write_text("".join(["time,sensor,x,y,z,qx,qy,qz,qw\n", *lines]))
    backwall(*DRY[:-2], "--participant", "P1", "--tracker", "log:log.csv")
    assert dict(trials(tmp_path, "condition", "flags")) == {"plain": "dropout fallback", "odd": "dropout"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_live_tracker_must_have_every_conditions_sensors(backwall, tmp_path):
    write_protocol(tmp_path, 1)
    live = (*DRY[:-2], "--participant", "P1", "--tracker")
    with plugged_in(virtual("fastrak", stations=1)) as port:
        assert '"plain": sensors has back' in backwall(*live, f"fastrak:{port}", fails=True).stderr
    assert not (tmp_path / "out").exists()
    with plugged_in(virtual("fastrak", stations=2)) as port:
        backwall(*live, f"fastrak:{port}")
    assert set(trials(tmp_path, "sensors", "status")) == {("hand back", "complete"), ("hand", "complete")}
    write_report(tmp_path / "out/001-P1/trial-002.mcap", tmp_path / "trial-002.html", False)
    assert any(port in text and "baud" in text for text in Page(tmp_path / "trial-002.html").texts)


@pytest.mark.window
def test_in_a_window_a_pause_and_a_change_of_view_are_flagged(desktop, tmp_path):
    def press_until(done, key):
        wait_until(lambda: done() or desktop.do("key", key) or time.sleep(0.3), 60)

    write_protocol(tmp_path, 4)
    own = tmp_path / "out/001-P1"
    with desktop.backwall(
        "study", tmp_path / "p.toml", "--participant", "P1", "--out", own.parent
    ) as process:
        desktop.do("mousemove", 480, 20)
        press_until((own / "trial-001.mcap").exists, "Return")
        desktop.do("key", "v", "key", "Escape")
        desktop.wait_for(lambda picture: picture.mean() < 70)
        press_until((own / "trial-002.mcap").exists, "Return")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    (status, flags, frames), second = trials(tmp_path, "status", "flags", "frames")
    assert status == "complete" and flags.endswith("pause edit") and int(frames) > 0
    assert second[0] == "interrupted"
    assert not (tmp_path / "home/recordings").exists() and not (tmp_path / "home/memory.json").exists()
