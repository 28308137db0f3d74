import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine.errors import UserError
from engine.events import ROLES
from tracking.logs.read import LogOptions, read_log
from tracking.player import Mount, Mounts, Player
from tracking.table import SENSOR_CODES

NAMES = {  # of the shoulder, the elbow and the wrist
    "biovision": "{Side}Shoulder {Side}Elbow {Side}Wrist",
    "mixamo": "mixamorig:{Side}Arm mixamorig:{Side}ForeArm mixamorig:{Side}Hand",
    "poser": "{s}Shldr {s}ForeArm {s}Hand",
    "unreal": "upperarm_{s} lowerarm_{s} hand_{s}",
    "blender": "upper_arm.{S} forearm.{S} hand.{S}",
    "biped": "Bip01_{S}_UpperArm Bip01_{S}_Forearm Bip01_{S}_Hand",
    "acclaim": "{s}humerus {s}radius {s}wrist",
    "smpl": "{side}_shoulder {side}_elbow {side}_wrist",
}
T_POSE = {  # where the standard mounts are on the skeleton below
    "hand": (0.79, 1.425, 0.0),
    "back": (0.1, 1.4, 0.11),
    "elbow": (0.43, 1.445, 0.0),
    "head": (0.0, 1.68, -0.1),
    "offhand": (-0.79, 1.425, 0.0),
}


def skeleton(names="biovision", droop_deg=0, per_metre=100, file_from_room=None):
    """Two frames of the T-pose, from a rest pose whose arms droop."""
    turn = file_from_room or Rotation.from_euler("y", 180, degrees=True)

    def joint(name, offset, inner):
        channels = "" if name == "End Site" else "CHANNELS 3 Zrotation Xrotation Yrotation\n"
        x, y, z = turn.apply(offset) * per_metre
        return f"{name}\n{{\nOFFSET {x} {y} {z}\n{channels}{inner}}}\n"

    arms, angles = "", [0.0] * 6
    for side, sign in (("left", -1), ("right", 1)):
        droop = Rotation.from_euler("z", -sign * droop_deg, degrees=True)
        along = droop.apply((sign, 0, 0))
        spelt = NAMES[names].format(side=side, Side=side.title(), s=side[0], S=side[0].upper())
        shoulder, elbow, wrist = spelt.split()
        hand = joint(f"JOINT {wrist}", 0.25 * along, joint("End Site", 0.1 * along, ""))
        arms += joint(f"JOINT {shoulder}", (0.18 * sign, 0.4, 0), joint(f"JOINT {elbow}", 0.3 * along, hand))
        angles += [*(turn * droop.inv() * turn.inv()).as_euler("ZXY", degrees=True), *[0.0] * 6]
    head = joint("JOINT Head", (0, 0.6, 0), joint("End Site", (0, 0.1, 0), ""))
    frame = " ".join(map(str, angles)) + "\n"
    hips = joint("ROOT Hips", (0, 1, 0), head + arms)
    return f"HIERARCHY\n{hips}MOTION\nFrames: 2\nFrame Time: 0.02\n{frame * 2}"


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "take.bvh").write_text(text)
        return read_log(tmp_path / "take.bvh", LogOptions(**options))

    return read_text


def assert_t_pose(table, heading_deg=180):
    facing = Rotation.from_euler("y", heading_deg, degrees=True)
    assert table["time_s"].tolist() == [0.0] * 5 + [0.02] * 5
    assert table["sensor"].tolist() == [SENSOR_CODES[role] for role in ROLES] * 2
    assert np.allclose(table["position"][5:], facing.apply([T_POSE[role] for role in ROLES]))
    assert (Rotation.from_quat(table["rotation"]) * facing.inv()).magnitude().max() < 1e-6


@pytest.mark.parametrize("names", NAMES)
def test_common_names_of_joints(read, names):
    assert_t_pose(read(skeleton(names)))


@pytest.mark.parametrize("droop_deg", [0, 45, 80])
@pytest.mark.parametrize("per_metre", [1, 100, 1000, 1 / 0.0254])
def test_any_rest_pose_and_unit(read, droop_deg, per_metre):
    assert_t_pose(read(skeleton(droop_deg=droop_deg, per_metre=per_metre)))


def test_a_skeleton_in_no_known_unit_takes_the_players_size(read, caplog):
    assert_t_pose(read(skeleton(per_metre=17.7)))
    assert "scaled to the player's" in caplog.text


def test_a_file_with_z_up_is_stood_upright(read):
    assert_t_pose(read(skeleton(file_from_room=Rotation.from_euler("x", 90, degrees=True))), heading_deg=0)


def test_options_may_repeat_what_the_file_fixes_but_not_contradict_it(read):
    assert_t_pose(read(skeleton(), units="cm", axes="room"))
    with pytest.raises(UserError, match="leave out --axes"):
        read(skeleton(), axes="tracker")


def test_a_torn_last_frame_loses_only_that_frame(read):
    assert len(read(skeleton()[:-20])) == 5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RightElbow", "Joint7", "cannot find the right arm"),
        ("CHANNELS 3", "CHANNELS 4", "line 5: 'CHANNELS 4"),
        ("OFFSET", "OFFSET nan", "line 4"),
        ("}\nMOTION", "MOTION", "does not fit"),
        ("Time: 0.02", "Time: 0", "Frame Time"),
        ("0.02\n0.0", "0.02\nx", "Hips zrotation is 'x'"),
        ("0.02\n0.0", "0.02\nnan", "no length or angle"),
        ("ROOT Hips", "JOINT a\n" * 200, "100 levels"),
    ],
)
def test_a_broken_file_gets_a_message(read, old, new, message):
    with pytest.raises(UserError, match=message):
        read(skeleton().replace(old, new))


@pytest.mark.parametrize(
    ("take", "clip"),
    [("lvargas_Derecha_7seg", "tennis14_forehand2"), ("adorozco_Remate_11seg", "tennis01_smash")],
)
@pytest.mark.parametrize("hand", ["right", "left"])
def test_real_takes_agree_with_the_clips_made_from_them(data, take, clip, hand):
    player = Player(hand=hand, mounts=Mounts(hand=Mount((0.03, 0.02, -0.01), (0.0, 0.6, 0.0, 0.8))))
    table = read_log(data / "mocap" / "bvh" / f"{take}.bvh", player=player).reshape(-1, len(ROLES))
    truth, (arm, other) = np.load(data / "mocap" / f"{clip}.npz"), "rl" if hand == "right" else "lr"
    segments = {  # the clips take the chest's origin and the upper arm's twist from all of a subject's takes
        "hand": (f"{arm}_wrist_pos", f"{arm}_hand_quat", 0.0005, 0.1),
        "back": ("chest_pos", "chest_quat", 0.02, 0.1),
        "elbow": (f"{arm}_elbow_pos", f"{arm}_upperarm_quat", 0.005, 6),
        "head": ("head_pos", "head_quat", 0.0005, 0.1),
        "offhand": (f"{other}_wrist_pos", f"{other}_hand_quat", 0.0005, 0.1),
    }
    for place, (role, (position, rotation, limit_m, limit_deg)) in enumerate(segments.items()):
        ours = table[slice(*truth["source_frames"]), place][::5]  # where 100 Hz meets 120 Hz
        mount, turned = player.mount(role), Rotation.from_quat(truth[rotation][::6])
        errors_m = np.linalg.norm(
            ours["position"] - truth[position][::6] - turned.apply(mount.position), axis=1
        )
        errors = Rotation.from_quat(ours["rotation"]).inv() * turned * Rotation.from_quat(mount.rotation)
        assert errors_m.max() < limit_m and np.degrees(errors.magnitude()).max() < limit_deg, role
