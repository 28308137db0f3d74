"""The connection to an OpenXR runtime, its clock, and its failures put into words."""

import ctypes
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import xr

from engine.display.xr.access import HeadsetLost, NoHeadset
from engine.errors import UserError

OPENGL = "XR_KHR_opengl_enable"
CLOCK = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)
EGL = "XR_MNDX_egl_enable"
GENERIC_CONTROLLER = "XR_KHR_generic_controller"
RUNTIMES = "SteamVR or Meta's Link app" if sys.platform == "win32" else "SteamVR, WiVRn or Monado"
GOODBYE_S = 2.0  # SteamVR on Linux may never return from destroying an instance


class Runtime:
    def __init__(self) -> None:
        try:
            offered = {each.extension_name.decode() for each in xr.enumerate_instance_extension_properties()}
        except xr.XrException as error:
            raise NoHeadset(
                f"no OpenXR runtime is active; install {RUNTIMES}, and make it the active OpenXR runtime"
            ) from error
        if missing := {OPENGL, CLOCK} - offered:
            raise UserError(
                f"the active OpenXR runtime lacks {' and '.join(sorted(missing))}; "
                "make SteamVR the active runtime instead"
            )
        self.extensions = offered & {OPENGL, CLOCK, EGL, GENERIC_CONTROLLER}
        request = xr.InstanceCreateInfo(
            application_info=xr.ApplicationInfo("Backwall"), enabled_extension_names=sorted(self.extensions)
        )
        try:
            self.instance = xr.create_instance(request)
        except xr.XrException as error:
            raise NoHeadset(
                f"the OpenXR runtime does not answer; start it ({RUNTIMES}) and connect the headset"
            ) from error
        try:
            with in_words():
                self._find_headset()
                self._ahead_s = _runtime_now(self.instance) / 1e9 - time.perf_counter()
        except UserError:
            self.close()
            raise

    def close(self) -> None:
        goodbye = threading.Thread(target=self._destroy, daemon=True)
        goodbye.start()
        goodbye.join(GOODBYE_S)

    def path(self, text: str) -> int:
        return int(xr.string_to_path(self.instance, text).value)

    def to_runtime_time(self, time_s: float) -> int:
        """From `time.perf_counter`."""
        return round((time_s + self._ahead_s) * 1e9)

    def from_runtime_time(self, time_ns: int) -> float:
        return time_ns / 1e9 - self._ahead_s

    def _find_headset(self) -> None:
        name = xr.get_instance_properties(self.instance).runtime_name.decode(errors="replace")
        try:
            self.system = xr.get_system(self.instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))
        except (xr.FormFactorUnavailableError, xr.FormFactorUnsupportedError) as error:
            raise NoHeadset(f"{name} finds no headset; connect it, wake it and try again") from error
        headset = xr.get_system_properties(self.instance, self.system).system_name.decode(errors="replace")
        self.description = f"{headset}, through {name}"

    def _destroy(self) -> None:
        with suppress(xr.XrException):
            xr.destroy_instance(self.instance)


@contextmanager
def in_words() -> Iterator[None]:
    """Whichever call is the first to notice that the runtime has died, the player reads the same."""
    try:
        yield
    except xr.XrException as error:
        raise stopped(type(error).__name__) from error


def stopped(cause: str) -> HeadsetLost:
    return HeadsetLost(
        f"lost the headset: its OpenXR runtime has stopped or failed ({cause}); "
        "check the cable or the wireless link, restart the runtime and start again"
    )


def _runtime_now(instance: xr.Instance) -> int:
    if sys.platform == "win32":
        counter = ctypes.c_longlong()
        ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(counter))
        now = xr.convert_win32_performance_counter_to_time_khr(instance, counter)
    else:
        now = xr.convert_timespec_time_to_time_khr(instance, xr.timespec(*divmod(time.monotonic_ns(), 10**9)))
    return int(now.value)
