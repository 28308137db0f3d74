import json
import os
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.events import SetProperty
from engine.snapshot import Segment
from tests.conftest import ROOT
from tests.ui.report.games import Page, played, rows_of
from tracking.recording.reader import Recording
from tracking.recording.writer import Recorder
from ui.report.files import write_report
from ui.report.tables import Column, write_arrays, write_rows

NAME = '=1+1<script>alert("Zoë & co")</script>'


def report(tmp_path, name="a.mcap"):
    summary = write_report(tmp_path / name, tmp_path / "a.html", overwrite=True)
    page = Page(tmp_path / "a.html")
    assert not re.search(r"\b(nan|inf)\b", " ".join(page.texts + [value for _, value in page.attributes]))
    return summary, page, rows_of(tmp_path / "a-samples.csv")


def test_the_page_stands_alone_and_every_column_is_explained(backwall, tmp_path):
    def show(match):
        if match.game.ticks == 1:
            match.note({"player_name": NAME, "refresh_hz": 60, "tracker_settings": "Fastrak at 115200 baud"})
        if match.game.ticks % 2:
            match.count_frame(0.05 if match.game.ticks % 400 == 1 else 1 / 60)

    match = played(tmp_path / "a.mcap", seconds=20, each_tick=show)
    summary = json.loads(backwall("report", "a.mcap", "--out", "a.html", "--json").stdout.splitlines()[-1])
    assert summary["hits"] == match.game.snapshot.score.hits == len(rows_of(tmp_path / "a-shots.csv"))
    assert (summary["frames"], summary["late_frames"], summary["dropouts"]) == (1200, 6, 0)
    assert summary["rate_hz"] == pytest.approx(120)
    page = Page(tmp_path / "a.html")
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert not {"src", "href"} & dict(page.attributes).keys()
    with Recording(tmp_path / "a.mcap") as recording:
        said = {f"{NAME} · Squash", "Fastrak at 115200 baud", recording.header.started_utc}
    assert said | {"On the court", "On the strings", "Elbow flexion", "Seed", "Calibration"} <= set(
        page.texts
    )
    explained = rows_of(tmp_path / "a-columns.csv")
    for table in ("shots", "rallies", "samples"):
        header = (tmp_path / f"a-{table}.csv").read_text().splitlines()[0].split(",")
        assert header == [row["column"] for row in explained if row["table"] == table and row["meaning"]]
    assert "--force" in backwall("report", "a.mcap", fails=True).stderr


def test_a_joint_is_measured_while_its_sensor_speaks_whatever_is_drawn(tmp_path):
    bodies = []

    def meddle(match):
        ticks, feed = match.game.ticks, match.feed
        bodies.append(match.game.snapshot)
        silent = "elbow" if 120 <= ticks < 240 else "hand" if 300 <= ticks < 360 else None
        samples, edits = type(feed).take(feed)
        feed.take = lambda: ([sample for sample in samples if sample.sensor != silent], edits)
        if ticks == 1:
            match.post(SetProperty("tracking", "visible", "racquet"))

    played(tmp_path / "a.mcap", seconds=4, roles=("hand", "back", "elbow"), each_tick=meddle)
    summary, _, rows = report(tmp_path)
    assert (summary.dropouts, summary.fallbacks, len(rows)) == (1, 1, 480)
    assert summary.longest_gap_s == pytest.approx(61 / 120)
    joints = ("wrist", "elbow", "chest", "head")
    sources = {tick: [rows[tick][f"{joint}_source"] for joint in joints] for tick in (60, 200, 340, 400)}
    assert sources[60] == sources[400] == ["measured", "measured", "measured", "inferred"]
    assert sources[200] == ["measured", "inferred", "measured", "inferred"]
    assert sources[340] == [""] * 4 and rows[340]["elbow_x"] == rows[340]["elbow_flexion_deg"] == ""
    for tick in (60, 200, 400):
        snapshot = bodies[tick]
        truth = (snapshot.time_s, snapshot.bodies[0].poses[Segment.FOREARM, 1], snapshot.poses[-1, 2])
        assert [float(rows[tick][key]) for key in ("time_s", "elbow_y", "ball_z")] == pytest.approx(
            truth, abs=1e-5
        )


def test_a_recording_torn_anywhere_gives_a_report_or_a_message(tmp_path):
    played(tmp_path / "a.mcap", seconds=6)
    size, lengths = (tmp_path / "a.mcap").stat().st_size, set()
    for cut in (size - 1, size * 3 // 4, size // 2, size // 4):
        os.truncate(tmp_path / "a.mcap", cut)
        summary, _, rows = report(tmp_path)
        assert len(rows) == round(summary.seconds * 120)
        lengths.add(len(rows))
    assert len(lengths) > 2
    with Recorder(tmp_path / "empty.mcap", {}, False):
        pass
    before = (tmp_path / "a.html").read_bytes()
    with pytest.raises(UserError, match="nothing to report"):
        report(tmp_path, "empty.mcap")
    assert (tmp_path / "a.html").read_bytes() == before and not list(tmp_path.glob(".*"))


def test_samples_alone_show_their_rate_noise_and_gap(backwall, tmp_path):
    times_s = np.delete(1.7e9 + np.arange(3000) / 100, slice(1000, 1030))
    positions = np.random.default_rng(0).normal(0.3, 0.002, (len(times_s), 3))
    lines = [f"{t},3,{x},{y},{z},0,0,0,1" for t, (x, y, z) in zip(times_s, positions, strict=True)]
    (tmp_path / "log.csv").write_text(
        "\n".join(["time,sensor,x,y,z,qx,qy,qz,qw", *lines, "1.7e9,4,0,0,0,0,0,0,1", ""])
    )
    backwall("convert", "log.csv", "a.mcap")
    summary, page, rows = report(tmp_path)
    assert (summary.rate_hz, summary.longest_gap_s, summary.dropouts) == pytest.approx(
        (100, 0.31, 1), rel=1e-4
    )
    assert float(page.texts[page.texts.index("310.0") + 1]) == pytest.approx(2, rel=0.05)
    assert [float(row["hand_y"]) for row in rows] == pytest.approx(positions[:, 1], abs=1e-5)
    with pytest.raises(UserError, match="backwall convert"):
        report(tmp_path, "log.csv")


def test_the_first_format_still_gives_a_report(tmp_path):
    summary, _, rows = report(tmp_path, ROOT / "tests/tracking/recording/version_1.mcap")
    assert summary.hits == len(rows) // 50 > 0


def test_the_recording_is_never_the_output(tmp_path):
    with pytest.raises(UserError, match=r"\.html"):
        write_report(tmp_path / "a.mcap", tmp_path / "a.mcap", overwrite=True)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_text_comes_back_and_is_no_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_rows(path, ["name", "number"], [[text, -1.5]])
    [row] = rows_of(path)
    assert row["name"] in (text, f"'{text}") and row["number"] == "-1.5"
    assert not row["name"].lstrip(" ").startswith(tuple("=+-@\t\r"))


@given(st.lists(st.floats(-1e10, 1e10) | st.just(float("nan")), max_size=20))
def test_any_numbers_come_back(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    write_arrays(path, {Column(name, "", ""): np.array(numbers) for name in "ab"})
    assert [float(row["b"] or "nan") for row in rows_of(path)] == pytest.approx(
        numbers, abs=1e-5, nan_ok=True
    )
