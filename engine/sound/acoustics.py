"""A world's echo, from the size of its court and how much of it is walled in."""

import numpy as np

from engine.snapshot import Snapshot
from engine.sound.output import Echo
from engine.spatial.rotation import rotate
from engine.spatial.vector import clamp

SOUND_MPS = 343.0
SABINE_SPM = 0.161  # decay time = this * volume / absorbing area
ABSORPTION = {"paint": 0.04, "glass": 0.04, "wood": 0.09}  # the share of sound lost at each reflection
HALL = Echo(decay_s=1.1, gain=0.3, delay_s=0.03)  # what surrounds an open court
LOWEST_M = 2.5  # a bare floor still has air above it
LONGEST_S = 4.0  # a full-sized court; any longer, and one hit would blur into the next


def echo_of(snapshot: Snapshot) -> Echo:
    """Sabine's formula for the box around the plates, giving way to the hall as the box opens."""
    corners, area_m2, absorbing_m2 = [], 0.0, 0.0
    for row, thing in enumerate(snapshot.things):
        if thing.shape == "plate":
            (width_m, _, depth_m), pose = thing.size, snapshot.poses[row]
            rotation = tuple(pose[3:].tolist())
            for x, z in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
                corners.append(pose[:3] + rotate(rotation, (x * width_m, 0.0, z * depth_m)))
            area_m2 += width_m * depth_m
            absorbing_m2 += width_m * depth_m * ABSORPTION[thing.finish]
    if not area_m2:
        return HALL
    x_m, y_m, z_m = np.maximum(np.ptp(corners, axis=0), LOWEST_M).tolist()
    volume_m3, box_m2 = x_m * y_m * z_m, 2 * (x_m * y_m + y_m * z_m + z_m * x_m)
    closed = Echo(
        decay_s=clamp(SABINE_SPM * volume_m3 / (box_m2 * absorbing_m2 / area_m2), 0.1, LONGEST_S),
        gain=1.0,
        delay_s=min(4 * volume_m3 / box_m2 / SOUND_MPS, 0.1),  # the mean path between two walls
    )
    kept = min(area_m2 / box_m2, 1.0) ** 2
    return Echo(*(hall + (court - hall) * kept for hall, court in zip(HALL, closed, strict=True)))
