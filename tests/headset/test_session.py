"""The OpenXR session by itself, against Monado."""

import json
import math
import sys

import pytest
from pytest import approx

from engine.display.xr.reading import Button
from engine.spatial.pose import Pose
from engine.spatial.rotation import from_heading
from tests.headset.probe import COLOURS
from tests.headset.rig import BLIND, until

pytestmark = pytest.mark.headset

CONTEXTS = {
    "GLX": {"XR_ENABLE_API_LAYERS": "XR_APILAYER_LUNARG_core_validation"},
    "EGL": {"SDL_VIDEO_X11_FORCE_EGL": "1"},
}


def probing(rig):
    return rig.run(sys.executable, "-m", "tests.headset.probe")


def report_when(probe, condition):
    """The probe's first report that has a reading, and meets the condition."""
    for line in probe.stdout:
        assert "VALID_ERROR" not in line
        if line.startswith("{") and (report := json.loads(line))["readings"] and condition(report):
            return report
    pytest.fail(probe.stderr.read())


@pytest.mark.parametrize("context", CONTEXTS)
def test_each_eye_sees_the_very_colour_that_was_drawn_for_it(rig, context):
    rig.environment |= CONTEXTS[context]
    with probing(rig) as probe:
        report_when(probe, lambda report: report["focused"] and rig.eyes()[1][270, 240, 2] > 100)
        for eye, colour in zip(rig.eyes(), COLOURS, strict=True):
            assert eye[270, 240].tolist() == approx(colour, abs=1)


@pytest.mark.parametrize("percent", [BLIND])
def test_poses_buttons_and_sticks_arrive_as_they_were_sent(rig):
    wearer = rig.wearer
    wearer.head = Pose((0.3, 1.5, -0.2), from_heading(math.pi / 2))
    wearer.right.pose = Pose((0.1, 1.2, -0.6), from_heading(0.4))
    wearer.right.trigger, wearer.left.a, wearer.left.b, wearer.left.stick = True, True, True, (0.5, -0.25)
    wearer.send()
    with probing(rig) as probe:
        report = report_when(probe, lambda report: "eyes" in report and report["readings"][-1][3][2])
        _, head, left, right = report["readings"][-1]
        assert [*head[0], *head[1]] == approx([*wearer.head.position, *wearer.head.rotation], abs=1e-6)
        assert [*right[0][0], *right[0][1]] == approx([0.1, 1.2, -0.6, *from_heading(0.4)], abs=1e-6)
        assert (left[2:], right[2]) == ([Button.CENTRE | Button.MENU, [0.5, -0.25]], Button.TRIGGER)
        left_eye, right_eye = (eye[0][0] for eye in report["eyes"])
        assert left_eye[2] - right_eye[2] == approx(0.063, abs=1e-3)  # facing -X, the left is towards +Z
        assert abs(report["lead_s"]) < 10  # on our clock; the runtime's own starts near zero

        wearer.right.active = False
        wearer.send()
        lost = report_when(probe, lambda report: report["readings"][-1][3][0] is None)
        assert lost["readings"][-1][2][0] is not None


@pytest.mark.parametrize("percent", [BLIND])
def test_a_stopped_runtime_is_told_from_a_missing_one(rig):
    def doctor():
        with rig.backwall("doctor", "--json") as process:
            checks = json.loads(process.communicate(timeout=120)[0].splitlines()[-1])["checks"]
        return next(check for check in checks if check["subject"] == "OpenXR")

    running = doctor()
    assert running["state"] == "ok" and "through Monado" in running["detail"]
    rig.monado.kill()
    until(lambda: rig.monado.poll() is not None, "Monado's end")
    assert "does not answer" in doctor()["detail"]
    rig.environment["XR_RUNTIME_JSON"] = "/nowhere.json"
    assert "no OpenXR runtime is active" in doctor()["detail"]
