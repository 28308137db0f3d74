"""The head and the controllers: what each make's buttons do, where they are, and their vibration."""

import threading
from contextlib import suppress

import xr

from engine.display.xr.reading import SIDES, Button, Controller, Reading, Side
from engine.display.xr.runtime import GENERIC_CONTROLLER, Runtime
from engine.spatial.pose import Pose
from engine.spatial.rotation import normalised

ACTIONS = {  # its type, and its name in the runtime's own settings
    "grip": (xr.ActionType.POSE_INPUT, "Hand"),
    "aim": (xr.ActionType.POSE_INPUT, "Point"),
    "trigger": (xr.ActionType.BOOLEAN_INPUT, "Serve or choose"),
    "menu": (xr.ActionType.BOOLEAN_INPUT, "Pause or go back"),
    "centre": (xr.ActionType.BOOLEAN_INPUT, "Recentre"),
    "stick": (xr.ActionType.VECTOR2F_INPUT, "Turn or teleport"),
    "pad": (xr.ActionType.BOOLEAN_INPUT, "Press the trackpad"),  # a thumb that only rests there moves nothing
    "pulse": (xr.ActionType.VIBRATION_OUTPUT, "Hit"),
}
EVERY_CONTROLLER = {"grip": "*/input/grip/pose", "aim": "*/input/aim/pose", "pulse": "*/output/haptic"}
TRIGGER_AND_STICK = {"trigger": "*/input/trigger/value", "stick": "*/input/thumbstick"}
PROFILES = {  # each action's paths below /user/hand, where * is both hands
    "oculus/touch_controller": {
        **TRIGGER_AND_STICK,
        "menu": "left/input/menu/click left/input/y/click right/input/b/click",
        "centre": "left/input/x/click right/input/a/click",
    },
    "valve/index_controller": {**TRIGGER_AND_STICK, "menu": "*/input/b/click", "centre": "*/input/a/click"},
    "htc/vive_controller": {
        "trigger": "*/input/trigger/value",
        "menu": "*/input/menu/click",
        "stick": "*/input/trackpad",
        "pad": "*/input/trackpad/click",
    },
    "khr/simple_controller": {"trigger": "*/input/select/click", "menu": "*/input/menu/click"},
    "khr/generic_controller": {
        **TRIGGER_AND_STICK,
        "menu": "*/input/secondary/click",
        "centre": "*/input/primary/click",
    },
}
NEEDS = {"khr/generic_controller": GENERIC_CONTROLLER}
BUTTONS = {"trigger": Button.TRIGGER, "menu": Button.MENU, "centre": Button.CENTRE}
# A controller that swings out of the cameras' sight is still "valid": the runtime follows its inertia.
LOCATED = int(xr.SpaceLocationFlags.POSITION_VALID_BIT | xr.SpaceLocationFlags.ORIENTATION_VALID_BIT)


class Controls:
    """Any thread may use it."""

    def __init__(self, runtime: Runtime, session: xr.Session, stage: xr.Space) -> None:
        self._runtime, self._session, self._stage = runtime, session, stage
        self._lock = threading.Lock()
        hands = {side: runtime.path(f"/user/hand/{side}") for side in SIDES}
        action_set = xr.create_action_set(runtime.instance, xr.ActionSetCreateInfo("play", "Play"))
        actions = {
            name: xr.create_action(
                action_set, xr.ActionCreateInfo(name, kind, 2, list(hands.values()), label)
            )
            for name, (kind, label) in ACTIONS.items()
        }
        for profile in PROFILES:
            if profile not in NEEDS or NEEDS[profile] in runtime.extensions:
                _suggest(runtime, profile, actions)
        xr.attach_session_action_sets(session, xr.SessionActionSetsAttachInfo(action_sets=[action_set]))
        self._sync = xr.ActionsSyncInfo(active_action_sets=[xr.ActiveActionSet(action_set)])
        self._head = xr.create_reference_space(
            session, xr.ReferenceSpaceCreateInfo(xr.ReferenceSpaceType.VIEW)
        )
        self._spaces = {
            side: [
                xr.create_action_space(session, xr.ActionSpaceCreateInfo(actions[name], hand))
                for name in ("grip", "aim")
            ]
            for side, hand in hands.items()
        }
        self._questions = {
            side: {name: xr.ActionStateGetInfo(action, hand) for name, action in actions.items()}
            for side, hand in hands.items()
        }
        self._motors = {side: xr.HapticActionInfo(actions["pulse"], hand) for side, hand in hands.items()}

    def read(self, time_s: float) -> Reading:
        """Poses are predicted for a time that is yet to come. Without focus, the controllers say nothing."""
        time_ns = self._runtime.to_runtime_time(time_s)
        with self._lock:
            head = self._locate(self._head, time_ns)
            try:
                xr.sync_actions(self._session, self._sync)
            except xr.SessionNotFocused:
                return Reading(time_s, head)
            return Reading(
                time_s, head, self._controller("left", time_ns), self._controller("right", time_ns)
            )

    def pulse(self, side: Side, strength: float, duration_s: float) -> None:
        vibration = xr.HapticVibration(round(duration_s * 1e9), xr.FREQUENCY_UNSPECIFIED, strength)
        with self._lock, suppress(xr.SessionNotFocused):
            xr.apply_haptic_feedback(self._session, self._motors[side], vibration)

    def _controller(self, side: Side, time_ns: int) -> Controller:
        session, ask = self._session, self._questions[side]
        grip, aim = (self._locate(space, time_ns) for space in self._spaces[side])
        buttons = sum(
            bit
            for name, bit in BUTTONS.items()
            if xr.get_action_state_boolean(session, ask[name]).current_state
        )
        pad = xr.get_action_state_boolean(session, ask["pad"])
        if pad.is_active and not pad.current_state:
            return Controller(grip, aim, buttons)
        stick = xr.get_action_state_vector2f(session, ask["stick"]).current_state
        return Controller(grip, aim, buttons, (stick.x, stick.y))

    def _locate(self, space: xr.Space, time_ns: int) -> Pose | None:
        location = xr.locate_space(space, self._stage, time_ns)
        return to_pose(location.pose) if location.location_flags & LOCATED == LOCATED else None


def to_pose(pose: xr.Posef) -> Pose:
    p, q = pose.position, pose.orientation
    return Pose((p.x, p.y, p.z), normalised((q.x, q.y, q.z, q.w)))


def _suggest(runtime: Runtime, profile: str, actions: dict[str, xr.Action]) -> None:
    bindings = [
        xr.ActionSuggestedBinding(actions[name], runtime.path(f"/user/hand/{path}"))
        for name, patterns in (EVERY_CONTROLLER | PROFILES[profile]).items()
        for pattern in patterns.split()
        for path in sorted({pattern.replace("*", side) for side in SIDES})
    ]
    suggestion = xr.InteractionProfileSuggestedBinding(
        runtime.path(f"/interaction_profiles/{profile}"), suggested_bindings=bindings
    )
    xr.suggest_interaction_profile_bindings(runtime.instance, suggestion)
