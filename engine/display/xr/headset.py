"""A session with a headset: its life, its frames and its play area. All poses are in its stage space."""

import ctypes
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import xr

from engine.display.overlay import Size
from engine.display.view import View
from engine.display.xr.controls import LOCATED, Controls, to_pose
from engine.display.xr.graphics import Context, Swapchain, open_session
from engine.display.xr.listener import Listener
from engine.display.xr.reading import Reading, Side
from engine.display.xr.runtime import Runtime, in_words, stopped

Painter = Callable[[tuple[View, View], int, Size], None]  # given the eyes, a framebuffer and its size

STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
STAGE, LOCAL = xr.ReferenceSpaceType.STAGE, xr.ReferenceSpaceType.LOCAL
IDLE_S = 0.02  # between looks at a headset that is asleep
USUAL_REFRESH_HZ = 90.0  # until the runtime has said


class Headset:
    """Call `wait` and `submit` in turn. Any method raises HeadsetLost once the runtime has died."""

    def __init__(self) -> None:
        self.focused = False  # it is worn, and the runtime's own menu is not in front
        self.dismissed = False  # the player has quit from the runtime's menu
        self.recentred = 0  # how often the player has recentred with the runtime's own button
        self.refresh_hz = USUAL_REFRESH_HZ
        self.play_area_m: tuple[float, float] | None = None  # along X and Z, about the origin
        self._listener: Listener | None = None
        self._frame: xr.FrameState | None = None  # waited for, and not yet begun
        with ExitStack() as opened, in_words():
            self._runtime = runtime = Runtime()
            opened.callback(runtime.close)
            self.description = runtime.description
            self._context = Context(runtime)
            self._session = open_session(runtime, self._context)
            opened.callback(self._destroy_session)
            self._swapchain = Swapchain(runtime, self._session, self._context)
            opened.callback(self._swapchain.delete)
            self.knows_floor = STAGE.value in xr.enumerate_reference_spaces(self._session)  # then it is y = 0
            self._stage = xr.create_reference_space(
                self._session, xr.ReferenceSpaceCreateInfo(STAGE if self.knows_floor else LOCAL)
            )
            self._controls = Controls(runtime, self._session, self._stage)
            opened.callback(self._stop_listening)
            self._measure_play_area()
            self.close = opened.pop_all().close

    @property
    def display_time_s(self) -> float:
        """When the next frame will be seen, by `time.perf_counter`."""
        if self._frame is None:
            return time.perf_counter()
        return self._runtime.from_runtime_time(self._frame.predicted_display_time)

    def readings(self, since_s: float) -> list[Reading]:
        """What has been measured after a time, in order."""
        with in_words():
            return self._listener.since(since_s) if self._listener else []

    def predicted(self) -> Reading:
        """For the next frame."""
        time_s = self.display_time_s
        with in_words():
            return self._controls.read(time_s) if self._listener else Reading(time_s)

    def pulse(self, side: Side, strength: float, duration_s: float) -> None:
        """`strength` runs from 0 to 1."""
        if self._listener:
            with in_words():
                self._controls.pulse(side, strength, duration_s)

    def wait(self) -> None:
        """Until the next frame is due."""
        with in_words():
            self._take_events()
            if self._listener:
                self._frame = xr.wait_frame(self._session, xr.FrameWaitInfo())
                if period_ns := self._frame.predicted_display_period:
                    self.refresh_hz = 1e9 / period_ns
            else:
                time.sleep(IDLE_S)

    def submit(self, paint: Painter) -> bool:
        """Have the frame painted, if the headset wants a picture, and say whether it did."""
        frame, self._frame = self._frame, None
        if frame is None:
            return False
        with in_words():
            with suppress(xr.FrameDiscarded):
                xr.begin_frame(self._session, xr.FrameBeginInfo())
            time_ns, layers = frame.predicted_display_time, []
            state, eyes = xr.locate_views(self._session, xr.ViewLocateInfo(STEREO, time_ns, self._stage))
            if frame.should_render and state.view_state_flags & LOCATED == LOCATED:
                with self._swapchain.next_image() as framebuffer:
                    paint((_to_view(eyes[0]), _to_view(eyes[1])), framebuffer, self._swapchain.size_px)
                views = [
                    xr.CompositionLayerProjectionView(eye.pose, eye.fov, half)
                    for eye, half in zip(eyes, self._swapchain.halves, strict=True)
                ]
                layers.append(ctypes.pointer(xr.CompositionLayerProjection(space=self._stage, views=views)))
            xr.end_frame(self._session, xr.FrameEndInfo(time_ns, layers=layers))
        self._context.reclaim()
        return bool(layers)

    def _take_events(self) -> None:
        while True:
            try:
                event = xr.poll_event(self._runtime.instance)
            except xr.EventUnavailable:
                return
            match event.type:
                case xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                    self._enter(xr.SessionState(xr.EventDataSessionStateChanged.from_buffer(event).state))
                case xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                    change = xr.EventDataReferenceSpaceChangePending.from_buffer(event)
                    self.recentred += change.reference_space_type == LOCAL
                    self._measure_play_area()
                case xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                    raise stopped("it is shutting down")

    def _enter(self, state: xr.SessionState) -> None:
        self.focused = state == xr.SessionState.FOCUSED
        match state:
            case xr.SessionState.READY:
                xr.begin_session(self._session, xr.SessionBeginInfo(STEREO))
                self._listener = Listener(self._controls)
            case xr.SessionState.FOCUSED:
                self._measure_play_area()  # it may have been redrawn in the runtime's menu
            case xr.SessionState.STOPPING:
                self._stop_listening()
                xr.end_session(self._session)
            case xr.SessionState.EXITING:
                self.dismissed = True
            case xr.SessionState.LOSS_PENDING:
                raise stopped("the headset was disconnected")

    def _measure_play_area(self) -> None:
        self.play_area_m = None
        if self.knows_floor:
            with suppress(xr.SpaceBoundsUnavailable):
                bounds = xr.get_reference_space_bounds_rect(self._session, STAGE)
                self.play_area_m = (bounds.width, bounds.height) if bounds.width and bounds.height else None

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.stop()
        self._listener = None

    def _destroy_session(self) -> None:
        """OpenXR allows this in any state, and destroys the session's spaces and swapchain with it."""
        with suppress(xr.XrException):
            xr.destroy_session(self._session)
        self._context.reclaim()


def _to_view(eye: xr.View) -> View:
    fov = eye.fov
    return View(
        to_pose(eye.pose), *map(math.tan, (fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up))
    )
