import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from app.agent import standing
from engine.network import news
from engine.network.avatar import AVATAR_BYTES, RECORD, Avatar, chest_of, pack, unpack
from engine.network.crowd import FULL_RATES, NEAREST, VOICES, Crowd
from engine.network.grid import Grid
from engine.snapshot import Body, Evidence
from engine.spatial.pose import Pose
from tests.engine.network.club import Club, two_rooms

GRID = Grid.over((0, 0), (100, 100), 10, False)


def test_an_avatar_comes_back_within_a_millimetre_and_a_quarter_of_a_degree():
    luck = np.random.default_rng(0)
    for _ in range(100):
        poses = np.hstack(
            [luck.uniform(-2, 2, (9, 3)) + luck.uniform(-500, 500, 3), Rotation.random(9, luck).as_quat()]
        )
        evidence = tuple(map(Evidence, luck.integers(0, 3, 8)))
        racquet = Pose(tuple(poses[8, :3]), tuple(poses[8, 3:]))
        body, racquet, time_s = unpack(pack(Avatar(Body(poses[:8], evidence, True), racquet, 12.3456)))
        back = np.vstack([body.poses, [*racquet.position, *racquet.rotation]])
        assert np.linalg.norm(back[:, :3] - poses[:, :3], axis=1).max() < 0.001
        turns = Rotation.from_quat(back[:, 3:]) * Rotation.from_quat(poses[:, 3:]).inv()
        assert np.degrees(turns.magnitude()).max() < 0.25
        assert (body.evidence, body.left_handed, time_s) == (evidence, True, 12.346)
    assert unpack(pack(standing(1, 2))).racquet is None
    with pytest.raises(ValueError, match="finite"):
        pack(standing(math.nan, 0))


@given(st.binary(min_size=AVATAR_BYTES, max_size=AVATAR_BYTES))
def test_whatever_the_hub_passes_on_can_be_drawn(packed):
    if chest_of(packed):
        poses = unpack(packed).body.poses
        assert np.isfinite(poses).all() and np.linalg.norm(poses[:, 3:], axis=1) == pytest.approx(1)


def test_a_cell_does_not_flap_at_its_border():
    cells = [GRID.cell(19, 5)]
    for x in [19.5, 20.5] * 5 + [21.5] + [20.5, 19.5] * 5:
        cells.append(GRID.cell(x, 5, cells[-1]))
    assert cells == [(1, 0)] * 11 + [(2, 0)] * 11
    assert (GRID.cell(-50, 1e4), GRID.centre((0, 9))) == ((0, 9), (5, 0, 95))
    assert Grid.over((0, 0), (60, 25), 10, False).cells == (10, 5)


def dealt(places, grid=GRID, rounds=1, talkers=()):
    """How many poses, and how many packets, each (listener, sender) got."""
    crowd, poses, packets = Crowd(grid), Counter(), Counter()
    avatars = {seat: pack(standing(*place)) for seat, place in places.items()}
    for round in range(rounds):
        for seat, avatar in avatars.items():
            crowd.move(seat, avatar)
        for seat in talkers:
            crowd.speak(seat, b"x", round / 30)
        for listener, records, voices in crowd.deal(round / 30):
            poses.update((listener, sender) for sender, _ in RECORD.iter_unpack(records))
            packets.update((listener, sender) for sender, _ in voices)
    return poses, packets


def test_poses_reach_the_nine_cells_and_voices_the_aura():
    luck = random.Random(0)
    places = {seat: (luck.uniform(0, 100), luck.uniform(0, 100)) for seat in range(1, 101)}
    pairs = [(a, b) for a in places for b in places if a != b]
    poses, packets = dealt(places, talkers=range(1, 21))
    near = {
        (a, b)
        for a, b in pairs
        if all(abs(p // 10 - q // 10) <= 1 for p, q in zip(places[a], places[b], strict=True))
    }
    assert set(poses) == near and len(near) < len(pairs) / 10
    assert set(packets) == {(a, b) for a, b in pairs if b <= 20 and math.dist(places[a], places[b]) < 10}
    assert set(dealt(places, Grid.over((0, 0), (100, 100), 10, True))[0]) == set(pairs)


def test_when_all_gather_traffic_is_bounded_nearest_first_and_nobody_vanishes():
    luck = random.Random(1)
    places = {seat: (luck.uniform(0, 7), luck.uniform(0, 7)) for seat in range(1, 101)}
    poses, packets = dealt(places, rounds=27, talkers=places)
    for listener in places:
        others = sorted(
            places.keys() - {listener}, key=lambda seat: math.dist(places[seat], places[listener])
        )
        counts = [poses[listener, seat] for seat in others]
        assert counts[:NEAREST] == [27] * NEAREST and min(counts) > 0 and sum(counts) <= FULL_RATES * 27
        assert [seat for seat in others if packets[listener, seat]] == others[:VOICES]


def test_far_people_are_at_their_cell_and_chat_follows_the_aura(tmp_path):
    with Club(tmp_path) as club:
        ann, near, middling, beyond, far = (
            club.join(seat, at=(x, 15)) for seat, x in enumerate((11, 15, 19, 25, 72), 1)
        )
        club.until(lambda: len(ann.room.cells) == 5 and ann.room.person(4).avatar)
        assert ann.room.person(4).position == pytest.approx((25, 1.4, 15))
        assert ann.room.person(5)[3:] == ((7, 1), None, (75, 0, 15))

        ann.say(" hello\n there ")
        ann.speak(b"opus")
        club.until(
            lambda: all(club.heard(c, news.Chat) and club.heard(c, news.Voice) for c in (near, middling))
        )
        assert club.heard(near, news.Chat) == [news.Chat(1, "hello there")]
        assert club.heard(middling, news.Chat) == [news.Chat(1, None)]
        assert club.heard(near, news.Voice) == [news.Voice(1, b"opus")]

        club.stand(far, 12, 15)
        club.stand(beyond, 55, 15)
        club.until(lambda: ann.room.person(5).avatar and ann.room.person(4).position == (55, 0, 15))
        assert not any(club.heard(client, news.Chat | news.Voice) for client in (beyond, far))


def test_with_broadcast_distance_hides_nothing(tmp_path):
    with Club(tmp_path, lambda: two_rooms(broadcast=True)) as club:
        ann, bo = club.join(1, at=(1, 1)), club.join(2, at=(99, 99))
        ann.say("hello")
        club.until(lambda: bo.room.person(1).avatar and club.heard(bo, news.Chat) == [news.Chat(1, "hello")])
