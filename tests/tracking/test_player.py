import math
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.events import ROLES
from engine.properties import as_tables, checked
from engine.snapshot import RACQUET_SHAFT_M
from engine.spatial.pose import apply
from engine.spatial.rotation import rotate
from engine.spatial.vector import UP
from tracking.player import (
    Player,
    list_players,
    load_player,
    remember_player,
    remembered_player,
    save_player,
    write_player,
)

STANDARD = """
hand = "right"
upper_arm_m = 0.29
forearm_m = 0.26
shoulder_m = [0.18, 0.0, 0.0]
[mounts.hand]
position_m = [0.06, 0.025, 0.0]
rotation = [0, 0, 0, 1]
[mounts.elbow]
position_m = [-0.05, 0.045, 0.0]
[mounts.back]
position_m = [0.10, 0.0, 0.11]
[mounts.head]
position_m = [0.0, 0.08, -0.10]
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "player.toml").write_text(text, "utf-8")
        return load_player(str(tmp_path / "player.toml"))

    return read


def test_an_empty_file_is_the_standard_player(read):
    assert read("").complete() == read(STANDARD).complete()


def test_a_left_handed_players_defaults_are_the_mirror_image(read):
    left, right = read('hand = "Left"'), Player()
    pairs = [(left.mount(role).position, right.mount(role).position) for role in ROLES]
    pairs += [(left.shoulder_centre_m, right.shoulder_centre_m)]
    pairs += [tuple(apply(p.hand_from_racquet(), (0.1, 0.2, 0.0)) for p in (left, right))]
    for (x, y, z), mirrored in pairs:
        assert (-x, y, z) == pytest.approx(mirrored)


def test_a_stated_mount_is_not_mirrored_and_its_rotation_is_normalised(read):
    player = read('hand = "left"\n[mounts.hand]\nposition_m = [-0.05, 0.02, 0.01]\nrotation = [0, 2, 0, 0]')
    assert player.mount("hand") == ((-0.05, 0.02, 0.01), (0, 1, 0, 0))


def test_missing_lengths_follow_from_the_height_or_from_the_other_bone():
    child = Player(height_m=1.75 * 0.7, forearm_m=0.2)
    assert (child.upper_arm_length_m, child.forearm_length_m) == pytest.approx((0.29 * 0.7, 0.2))
    assert child.shoulder_centre_m == pytest.approx((0.18 * 0.7, 0, 0))
    assert Player(upper_arm_m=0.145).forearm_length_m == pytest.approx(0.13)


def test_the_shaft_passes_through_the_fist_and_leans_towards_the_thumb():
    racquet = Player(grip_deg=30).hand_from_racquet()
    assert apply(racquet, (-RACQUET_SHAFT_M, 0, 0)) == pytest.approx((0.08, -0.025, 0))
    assert rotate(racquet.rotation, (1, 0, 0)) == pytest.approx((math.sqrt(3) / 2, 0, -0.5))
    assert rotate(racquet.rotation, UP) == pytest.approx(UP)


@given(
    st.builds(
        Player,
        hand=st.sampled_from(["left", "right"]),
        height_m=st.none() | st.floats(0.8, 2.5),
        upper_arm_m=st.none() | st.floats(0.1, 0.6),
        forearm_m=st.none() | st.floats(0.1, 0.6),
    )
)
def test_any_player_survives_being_sent_as_tables(player):
    for form in (player, player.complete()):
        assert checked(as_tables(form), Player, "edit") == form


def test_a_complete_file_states_every_value(tmp_path):
    write_player(tmp_path / "all.toml", Player(hand="left").complete(), overwrite=False)
    tables = tomllib.loads((tmp_path / "all.toml").read_text())
    assert set(tables) == set(Player.__struct_fields__)
    assert tables["mounts"]["offhand"] == {"position_m": [0.06, 0.025, 0.0], "rotation": [0, 0, 0, 1]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("upper_arm_m = 29", "upper_arm_m is 29, but must be a number from 0.1 to 0.6 m"),
        ("forearm_m = nan", "forearm_m is NaN"),
        ("[mounts.elbo]", '"elbo"; choose from hand, back, elbow, head, offhand'),
        ("[mounts.hand]\nrotation = [0, 0, 0, 0]", "has no length"),
        ('hand = "both"', "choose from right, left"),
        ("version = 2\nwingspan_m = 2", "version is 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(read, text, message):
    with pytest.raises(UserError, match=rf"player\.toml.*{message}"):
        read(text)


def test_profiles_are_saved_listed_and_remembered():
    assert (load_player(None), list_players()) == (Player(), [])
    save_player("Zoë", Player(height_m=1.6))
    path = save_player("ann", Player(hand="left"))
    assert (list_players(), load_player(None)) == (["ann", "Zoë"], Player(hand="left"))
    remember_player("ZOË")
    assert (remembered_player(), load_player(None)) == ("Zoë", Player(height_m=1.6))
    assert save_player("Ann", Player(height_m=1.2)) == path
    path.unlink()
    assert load_player(None) == Player()


def test_a_wrong_name_is_answered_with_the_right_ones():
    save_player("Ann", Player())
    with pytest.raises(UserError, match="no player called 'Bob'; choose from Ann"):
        load_player("Bob")
    with pytest.raises(UserError, match=r"cannot read bob\.toml"):
        load_player("bob.toml")
    with pytest.raises(UserError, match="cannot name a player"):
        save_player("../Bob", Player())
