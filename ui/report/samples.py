"""The table with a row for each sample of hand, joints and ball."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.table import ROW
from ui.report.findings import Findings
from ui.report.joints import ANGLES, JOINTS
from ui.report.tables import Column

Columns = Iterator[tuple[Column, NDArray[Any]]]

WAYS = {"x": "to the right", "y": "up", "z": "towards the back wall"}
EVIDENCE = np.array([b"", b"inferred", b"measured"])


def sample_columns(findings: Findings) -> dict[Column, NDArray[Any]]:
    """A game has a row for each tick, and samples alone one for each of the hand's."""
    return dict(_of_game(findings) if findings.opening else _of_log(findings))


def _of_log(findings: Findings) -> Columns:
    hand = findings.tracks.get("hand")
    samples = findings.history.samples[hand.rows if hand else []]
    yield Column("time_s", "s", "by the log's own clock"), samples["time_s"]
    yield from _hand(samples)


def _of_game(findings: Findings) -> Columns:
    history, cast, hand = findings.history, findings.cast, findings.tracks.get("hand")
    ticks = len(history.time_s)
    yield Column("time_s", "s", "game time at the end of the tick"), history.time_s

    rallies = np.full(ticks, np.nan)
    for (start, score), (end, _) in zip(history.scores, [*history.scores[1:], (ticks, None)], strict=True):
        if score.in_play:
            rallies[start:end] = score.rallies + 1
    yield Column("rally", "", "the rally under way; empty between rallies"), rallies

    newest = hand.newest if hand else np.full(ticks, -1)
    samples = np.zeros(ticks, ROW)
    samples[newest >= 0] = history.samples[newest[newest >= 0]]
    for field in ("time_s", "position", "rotation"):
        samples[field][newest < 0] = np.nan
    yield Column("hand_time_s", "s", "when the hand's newest sample was measured"), samples["time_s"]
    yield from _hand(samples)

    posed = findings.measured("hand") & ~np.isnan(history.body[:, 0, 0])
    for joint, (segment, role) in JOINTS.items():
        positions = np.where(posed[:, None], history.body[:, segment, :3], np.nan)
        yield from _position(
            joint, positions, f"the {joint} on the court, after smoothing and any added delay"
        )
        meaning = f"measured, by the {role} sensor, or inferred; empty while the hand is not tracked"
        yield Column(f"{joint}_source", "", meaning), EVIDENCE[posed * (1 + findings.measured(role))]
    for name, angle in ANGLES.items():
        meaning = f"{angle.meaning}. Inferred without the {' and '.join(angle.needs)} sensors"
        yield Column(f"{name}_deg", "degrees", meaning), findings.angles_deg[name]

    racquet = history.poses.get(next(iter(cast.racquets), ""), np.full((ticks, 7), np.nan))
    yield from _position("racquet", racquet, "the centre of the player's strings")
    yield from _rotation("racquet", racquet[:, 3:], "the racquet, whose +X runs to its tip")
    yield from _position("ball", history.poses[cast.ball], "the centre of the ball")


def _hand(samples: NDArray[np.void]) -> Columns:
    yield from _position(
        "hand", samples["position"], "the hand's sensor, unfiltered, from the tracker's origin"
    )
    yield from _rotation("hand", samples["rotation"], "the hand's sensor")


def _position(name: str, positions: NDArray[Any], meaning: str) -> Columns:
    for index, (axis, way) in enumerate(WAYS.items()):
        yield Column(f"{name}_{axis}", "m", f"{meaning}: {way}"), positions[:, index]


def _rotation(name: str, rotations: NDArray[Any], meaning: str) -> Columns:
    for index, part in enumerate("xyzw"):
        yield Column(f"{name}_q{part}", "", f"the quaternion of {meaning}: {part}"), rotations[:, index]
