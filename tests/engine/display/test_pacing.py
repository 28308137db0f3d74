import gc

from engine.display.pacing import JUDGED_FRAMES, QUALITIES, Governor, without_collections


def levels(governor, costs_s, verdicts):
    """The quality after each verdict, on a machine where each quality has this cost."""
    seen = []
    for _ in range(verdicts):
        for _ in range(JUDGED_FRAMES):
            governor.note(costs_s[QUALITIES.index(governor.quality)])
        seen.append(QUALITIES.index(governor.quality))
    return seen


def test_a_slow_machine_settles_and_tries_again_ever_more_rarely():
    seen = levels(Governor(0.014, level=0), (0.08, 0.04, 0.02, 0.01), verdicts=1200)
    assert seen[:3] == [1, 2, 3]
    assert set(seen[600:]) <= {2, 3}
    assert seen[600:].count(2) <= 1


def test_software_with_time_to_spare_is_not_stalled_by_a_try_at_multisampling():
    assert set(levels(Governor(0.014, level=1), (0.008, 0.003, 0.003, 0.003), verdicts=200)) == {1}


def test_quality_comes_back_after_a_slow_spell_although_vsync_hides_the_slack():
    governor = Governor(0.020, level=0)
    assert levels(governor, (1.0,) * 4, verdicts=3)[-1] == 3
    assert levels(governor, (1 / 60,) * 4, verdicts=40)[-1] == 0


def test_the_garbage_collector_waits_for_the_end_of_play():
    def collections():
        return sum(generation["collections"] for generation in gc.get_stats())

    with without_collections():
        before, kept = collections(), [[] for _ in range(30_000)]
        assert collections() == before
    kept += [[] for _ in range(30_000)]
    assert collections() > before


def test_single_slow_frames_change_nothing():
    governor = Governor(0.014, level=0)
    for frame in range(300):
        governor.note(0.5 if frame % 10 == 0 else 0.005)
    assert governor.quality == QUALITIES[0]
