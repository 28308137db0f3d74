import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from engine.errors import UserError
from tracking.logs import rows
from tracking.logs.pose_table import PoseTableWriter
from tracking.logs.read import LogOptions, read_log
from tracking.table import SENSORS, to_samples

HEADER = "time,sensor,x,y,z,qx,qy,qz,qw\n"
CLEAN = (
    HEADER
    + "0.5,hand,0.25,1.5,-0.75,0,0.6,0,0.8\n"
    + "0.5,2,1.25,0.5,-1.75,0.28,0,0,-0.96\n"
    + "0.625,hand,0.5,1.25,-0.5,0,0,0.8,0.6\n"
)
ROOM = {"units": "m", "axes": "room"}
ROOM_FROM_TRACKER = Rotation.from_matrix([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "log.csv"

    def read_text(text, **options):
        path.write_bytes(text.encode())
        return read_log(path, LogOptions(**options))

    return read_text


def sensors(table):
    return [SENSORS[code] for code in table["sensor"]]


def as_text(header, values):
    return "\n".join([header, *(",".join(map(repr, row)) for row in np.asarray(values).tolist()), ""])


def angles_between(table, rotations):
    return (Rotation.from_quat(table["rotation"]) * rotations.inv()).magnitude()


def test_a_pose_table_needs_no_options(read):
    assert list(to_samples(read(CLEAN)))[1] == (0.5, "2", ((1.25, 0.5, -1.75), (0.28, 0, 0, -0.96)), 0.5, 0)


SAVED_AS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "   ").replace("\n", "\n  "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces after commas": CLEAN.replace(",", ", "),
    "capitals": CLEAN.upper(),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "titles": "Trial 3, left court\n2024,01,02\nRate,120\n\n" + CLEAN,
    "comments": "  # x, y, z in metres\n" + CLEAN.replace("0.8\n", "0.8\n   # a pause\n% and\n// another\n"),
    "comment under the header": CLEAN.replace(HEADER, HEADER + "# x, y, z, in metres\n"),
    "a column of row numbers": "".join(f"{line},{n or 'id'}\n" for n, line in enumerate(CLEAN.splitlines())),
    "header as a comment": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,,,\n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "a comma and a space after each cell": CLEAN.replace(",", ", ")
    .replace("6\n", "6,\n")
    .replace("8\n", "8,\n"),
    "remarks after rows": CLEAN.replace("0.8\n", "0.8  # a serve\n").replace("0.6\n", "0.6 // out\n"),
    "comments after a semicolon": CLEAN.replace("0.8\n", "0.8\n ; a pause\n"),
    "no last line break": CLEAN.rstrip(),
    "header repeated": CLEAN.replace("0.625", HEADER + "0.625"),
    "row of units": CLEAN.replace(HEADER, HEADER + "s,,m,m,m,,,,\n"),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "columns reversed": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "station spelt out": CLEAN.replace(",2,", ",Sensor 02,"),
    "minus signs": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved_it_reads_the_same(read, text):
    assert read(text).tobytes() == read(CLEAN).tobytes()


@given(st.lists(st.tuples(*[st.floats(-1e3, 1e3)] * 7), min_size=1, max_size=9), st.sampled_from(SENSORS))
def test_what_is_written_reads_back_exactly(read, numbers, sensor):
    table = read(
        HEADER + "".join(f"{t},{sensor},{x},{y},{z},{a},{b},{c},1\n" for t, x, y, z, a, b, c in numbers)
    )
    stream = io.StringIO()
    writer = PoseTableWriter(stream)
    for sample in to_samples(table):
        writer.add([sample])
        writer.add([])
    assert table["position"].tolist() == [list(row[1:4]) for row in numbers]
    assert read(stream.getvalue()).tobytes() == table.tobytes()


FORMS = {
    "x,y,z,qw,qx,qy,qz": lambda p, r: [p, r.as_quat(scalar_first=True)],
    "PosX,PosY,PosZ,RotX,RotY,RotZ,RotW": lambda p, r: [p, r.as_quat()],
    "tx,ty,tz,q0,q1,q2,q3": lambda p, r: [p, r.as_quat(scalar_first=True)],
    "w1,x1,y1,z1,loc1_x,loc1_y,loc1_z": lambda p, r: [r.as_quat(scalar_first=True), p],
    "x,y,z,a,e,r": lambda p, r: [p, r.as_euler("ZYX", degrees=True)],
    "X,Y,Z,Roll (rad),Pitch (rad),Yaw (rad)": lambda p, r: [p, r.as_euler("ZYX")[:, ::-1]],
    "x,y,z,r11,r12,r13,r21,r22,r23,r31,r32,r33": lambda p, r: [p, r.as_matrix().reshape(-1, 9)],
    "m00,m10,m20,m01,m11,m21,m02,m12,m22,m03,m13,m23": lambda p, r: [r.inv().as_matrix().reshape(-1, 9), p],
}


@pytest.mark.parametrize("header", FORMS)
@pytest.mark.parametrize("axes", ["room", "tracker"])
def test_every_form_of_orientation_agrees_with_scipy(read, header, axes):
    rotations = Rotation.concatenate([Rotation.random(200, rng=0), Rotation.from_rotvec(np.pi * np.eye(3))])
    positions = np.random.default_rng(0).normal(0, 20, (len(rotations), 3))
    table = read(
        as_text(header, np.hstack(FORMS[header](positions, rotations))), units="in", axes=axes, rate=40
    )
    turn = ROOM_FROM_TRACKER if axes == "tracker" else Rotation.identity()
    assert np.allclose(table["position"], turn.apply(positions) * 0.0254)
    assert angles_between(table, turn * rotations * turn.inv()).max() < 1e-9
    assert np.allclose(np.linalg.norm(table["rotation"], axis=1), 1)
    assert table["time_s"].tolist() == [n / 40 for n in range(len(rotations))]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("t,x1,y1,z1,x2,y2,z2", ["1", "2"]),
        ("Time,S3_X,S3_Y,S3_Z,S4_X,S4_Y,S4_Z", ["3", "4"]),
        ("timestamp,x_1,y_1,z_1,x_2,y_2,z_2", ["1", "2"]),
        ("time,Sensor 1 X,Sensor 1 Y,Sensor 1 Z,Sensor 2 X,Sensor 2 Y,Sensor 2 Z", ["1", "2"]),
        ("time,x,y,z,x2,y2,z2", ["1", "2"]),
        ("time,hand_x,hand_y,hand_z,back.pos.x,back.pos.y,back.pos.z", ["hand", "back"]),
    ],
)
def test_a_wide_row_gives_a_sample_for_each_sensor(read, header, expected):
    table = read(f"{header}\n0.1,1,2,3,4,5,6\n0.2,7,8,9,10,11,12\n", **ROOM)
    assert sensors(table) == expected * 2
    assert table["time_s"].tolist() == [0.1, 0.1, 0.2, 0.2]
    assert table["position"].ravel().tolist() == list(range(1, 13))
    assert table["rotation"].tolist() == [[0, 0, 0, 1]] * 4


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("t x1 y1 z1 q1 x2 y2 z2 q2", "0 1 2 3 9 4 5 6 9", ["1", "2"]),
        ("t x y z a e r x y z a e r", "0 1 2 3 0 0 0 4 5 6 0 0 0", ["1", "2"]),
        ("sensor t x y z sensor t x y z", "3 0 1 2 3 4 0 4 5 6", ["3", "4"]),
    ],
)
def test_a_wide_row_may_have_qualities_or_repeat_its_names(read, header, row, expected):
    table = read(f"{header}\n{row}\n", **ROOM)
    assert sensors(table) == expected
    assert table["position"].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_the_order_of_columns_does_not_change_the_order_of_sensors(read):
    assert sensors(read("t,x2,y2,z2,x1,y1,z1\n0,1,2,3,4,5,6\n", **ROOM)) == ["1", "2"]


def test_each_sensor_may_have_its_own_time_and_drop_out(read, caplog):
    text = (
        "time1,x1,y1,z1,time2,x2,y2,z2,quality\n"
        "0.1,1,2,3,0.15,4,5,6,good\n"
        ",,,,0.25,4,5,6,é\n"
        "0.3,1,2,3,0.35,NaN,NaN,NaN,\n"
    )
    table = read(text, **ROOM)
    assert list(zip(sensors(table), table["time_s"], strict=True)) == [
        ("1", 0.1),
        ("2", 0.15),
        ("2", 0.25),
        ("1", 0.3),
    ]
    assert "left out 2 samples" in caplog.text


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("time_ms,x_mm,y_mm,z_mm", {}),
        ("Time [ms],X (mm),Y (mm),Z (mm)", {"units": "MM"}),
        ("millis,x,y,z", {"units": "mm"}),
        ("time,x,y,z\nms,mm,mm,mm", {}),
        ("time,x,y,z", {"units": "mm", "time_unit": "ms"}),
        ("a,b,c,d", {"units": "mm", "time_unit": "ms", "columns": "time,x,y,z"}),
        ("", {"columns": "time_ms x_mm y_mm z_mm"}),
    ],
)
def test_units_come_from_the_header_or_the_options(read, header, options):
    table = read(f"{header}\n1000,10,20,30\n1008,40,50,60\n", axes="room", **options)
    assert table["time_s"].tolist() == [1.0, 1.008]
    assert table["position"][1].tolist() == [0.04, 0.05, 0.06]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("23:59:59.7500000", "00:00:00.2500000", [86399.75, 86400.25]),
        ("1970-01-02 00:00:01.5", "1970-01-02T02:00:02+02:00", [86401.5, 86402.0]),
    ],
)
def test_clock_times(read, first, second, expected):
    assert read(f"time,x,y,z\n{first},1,2,3\n{second},1,2,3\n", **ROOM)["time_s"].tolist() == expected


def test_a_rate_counts_each_sensors_rows_or_the_logs_frames(read, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_CHARACTERS", 100)
    counted = read("station,x,y,z\n" + "1,0,0,0\n2,0,0,0\n" * 1500, rate=10, **ROOM)
    assert counted["time_s"].tolist() == [n // 2 / 10 for n in range(3000)]
    assert read("frame,x,y,z\n7,0,0,0\n8,0,0,0\n12,0,0,0\n", rate=10, **ROOM)["time_s"].tolist() == [
        0,
        0.1,
        0.5,
    ]


def test_matrices_on_four_lines_survive_the_edges_of_blocks_and_a_torn_end(read, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_CHARACTERS", 90)
    text = "".join(f"0 -1 0 {n}\n1 0 0 2\n0 0 1 3\n0 0 0 1\n\n" for n in range(300)) + "0 -1 0 1\n1 0"
    table = read(text, columns="matrix", rate=100, **ROOM)
    assert table["position"].tolist() == [[n, 2, 3] for n in range(300)]
    assert angles_between(table, Rotation.from_euler("z", 90, degrees=True)).max() < 1e-12


@pytest.mark.parametrize("header", ["time,x,y,z,qx,qy,qz,qw", "time,qx,qy,qz,qw,x,y,z"])
def test_a_row_torn_anywhere_loses_that_row_and_gives_no_wrong_pose(read, header):
    quaternions = np.tile(Rotation.random(12, rng=3).as_quat(), 2)
    values = np.hstack(
        [np.arange(12)[:, None] / 100, quaternions[:, 1:] if header[5] == "x" else quaternions[:, :7]]
    )
    text = header + "\n" + "".join(",".join(f"{value:.6f}" for value in row) + "\n" for row in values)
    whole = read(text, **ROOM)
    for length in range(text.rindex("\n", 0, -1), len(text)):
        table = read(text[:length], **ROOM)
        assert table[:11].tobytes() == whole[:11].tobytes()
        assert len(table) == 11 or np.allclose(table["rotation"], whole["rotation"], atol=1e-5)
        assert len(table) == 11 or table["position"].tolist() == whole["position"].tolist()
    assert len(table) == 12


def test_a_typed_last_row_is_not_taken_for_a_torn_one(read):
    assert len(read(CLEAN + "1,hand,0,0,0,0,0.707,0,0.707")) == len(read(CLEAN + "1,hand,0,0,0,0,0,0,1")) == 4


def test_a_row_that_is_commented_out_is_not_read(read):
    assert len(read("1: 1 2 3\n#2: 1 2 3\n3: 1 2 3\n", columns="-,x,y,z", rate=1, **ROOM)) == 2


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no rows of numbers"),
        (HEADER, {}, "no rows of numbers"),
        ("A note on a ball and a wall.\nIt is no log.\n", {}, "no rows of numbers"),
        ("0\0\x01binary", {}, "--device"),
        ("1,2,3\n", ROOM, "--columns"),
        ("time,x,y,z\n0,1,2,3\n", {}, r"--units m\|cm\|mm\|in --axes room\|tracker"),
        ("x,y,z\n1,2,3\n", ROOM, "give --rate"),
        ("time,x,y,z\n0,1,2,3\n8,1,2,3\n", ROOM, "give --time-unit"),
        ("time,x_mm,y_mm,z_mm\n0,1,2,3\n", ROOM, "'x_mm' is in mm, not m"),
        ("time,x (ft),y (ft),z (ft)\n0,1,2,3\n", {}, r"unit of 'x \(ft\)'"),
        ("time,x,y,z,qx,qy,qz\n0,1,2,3,0,0,0\n", ROOM, "no column for qw"),
        ("time,x,y,z,x,y,z\n0,1,2,3,4,5,6\n", ROOM, "'x' and 'x'.*--columns"),
        ("x,y,z,q1,q2,q3,q4\n1,2,3,0,0,0,1\n", ROOM, "q1 to q4"),
        ("1,2,3,4\n", {"columns": "x,y,z", **ROOM}, "4 values, but --columns names 3"),
        ("1,2,3,4\n", {"columns": "tmie,x,y,z", **ROOM}, "'tmie'"),
        ("1 0 0 0\n0 1 0 0\n0 0 -1 0\n0 0 0 1\n", {"columns": "matrix", "rate": 1, **ROOM}, "not a rotation"),
        (CLEAN.replace("1.25,0.5", "1.25,oops"), {}, "line 3: y is 'oops'"),
        (CLEAN.replace("1.25,0.5", "1.25,"), {}, "line 3: y is empty"),
        (CLEAN.replace("1.25,0.5", "1.25,inf"), {}, "line 3: y is empty or not a finite"),
        (CLEAN.replace("1.25,0.5", "1,25,0.5"), {}, "line 3: there are 10 values, not 9"),
        (CLEAN.replace("1.25,0.5", "1e9,0.5"), {}, "line 3: the position is over"),
        (CLEAN.replace("0.5,hand", "#DIV/0!,hand"), {}, "line 2: time is '#DIV/0!'"),
        ("time,x,y,z\nnan,1,2,3\n0.1,1,2,3\n", ROOM, "line 2: time is empty"),
        (CLEAN.replace("-0.96", "-1.#IND"), {}, "line 3: qw is"),
        (CLEAN.replace("0.28,0,0,-0.96", "0,0,0,0"), {}, "line 3: the quaternion"),
        (CLEAN.replace(",2,", ",wrist,"), {}, "line 3: sensor is 'wrist'.*hand, back"),
        (CLEAN, {"units": "furlong"}, "--units is 'furlong'"),
        (CLEAN, {"rate": float("nan")}, "--rate is nan"),
    ],
)
def test_doubt_and_damage_get_a_message(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read(text, **options)


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(',;\t \n"#:.-e09xq(\0é', max_size=6))
def test_any_edit_gives_sound_poses_or_a_message(read, at, removed, inserted):
    try:
        table = read(CLEAN[:at] + inserted + CLEAN[at + removed :])
    except UserError as error:
        assert "log.csv" in str(error)
    else:
        assert np.isfinite(table["position"]).all() and np.allclose(
            np.linalg.norm(table["rotation"], axis=1), 1
        )


@pytest.mark.parametrize(
    ("names", "cells", "remark"),
    [
        ("qx,qy,qz,qw", "10,20,30,0.5", "length is far from 1"),
        ("qx,qy,qz,qw", "0,0.71,0,0.71", ""),
        ("yaw,pitch,roll", "-3.1,0.2,1.1", "like roll_rad"),
        ("yaw,pitch,roll_rad", "-3.1,0.2,1.1", ""),
        ("yaw,pitch,roll", "-31,0.2,1.1", ""),
        ("yaw,pitch,roll", "0,0,0", ""),
    ],
)
def test_an_unlikely_orientation_is_read_as_written_and_remarked_on(read, caplog, names, cells, remark):
    assert len(read(f"time,x,y,z,{names}\n0,1,2,3,{cells}\n", **ROOM)) == 1
    assert remark in caplog.text
    assert bool(remark) == bool(caplog.text)
