"""Two eyes on one flat screen. No OpenGL."""

import math
from dataclasses import dataclass
from typing import Literal

from engine.display.view import View
from engine.errors import UserError
from engine.spatial.pose import Pose, apply

Display = Literal["desktop", "side-by-side", "top-bottom", "interlaced", "anaglyph"]

WIDEST_SPACING_M = 1.0
NEAREST_CONVERGENCE_M = 0.1


@dataclass(frozen=True)
class Stereo:
    eye_spacing_m: float = 0.063
    convergence_m: float = 2.5  # what is this far away lies on the screen. Infinite for a headset
    swapped: bool = False  # the left eye gets the right half, the lower half, the odd rows, or cyan
    squeezed: bool = True  # a 3D television stretches each half over its screen. A headset does not

    def __post_init__(self) -> None:
        if not 0 <= self.eye_spacing_m <= WIDEST_SPACING_M:
            raise UserError(
                f"the eye spacing is {self.eye_spacing_m:g} m, but must be from 0 to {WIDEST_SPACING_M:g} m"
            )
        if not NEAREST_CONVERGENCE_M <= self.convergence_m <= math.inf:
            raise UserError(
                f"the convergence is {self.convergence_m:g} m, but must be {NEAREST_CONVERGENCE_M} m or more"
            )

    def eyes(self, centre: View) -> tuple[View, View]:
        """Left and right. They look the same way, through the same rectangle at the convergence."""
        return (self._eye(centre, -self.eye_spacing_m / 2), self._eye(centre, self.eye_spacing_m / 2))

    def _eye(self, centre: View, aside_m: float) -> View:
        eye, left, right, down, up = centre
        shift = aside_m / self.convergence_m
        return View(
            Pose(apply(eye, (aside_m, 0.0, 0.0)), eye.rotation), left - shift, right - shift, down, up
        )
