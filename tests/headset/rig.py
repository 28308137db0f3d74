"""Monado, a real OpenXR runtime, with a simulated headset whose poses and buttons a test sets.

Monado's remote driver listens on every interface, so all of it runs in a network namespace of its own.
"""

import ctypes
import os
import shutil
import socket
import struct
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from benchmarks.desktop import Desktop
from engine.spatial.pose import Pose
from engine.spatial.rotation import NO_ROTATION

ROOT = Path(__file__).parents[2]
CHROOT = Path(os.environ.get("BACKWALL_RIG") or platformdirs.user_cache_path("backwall-rig"))
NATIVE = shutil.which("monado-service") is not None
SCREEN = (1440, 540)
COMPOSITOR_WIDTH = 960  # its window is at the top left: the left eye, then the right
BLIND, ROUGH, FINE = 0, 25, 50  # per cent of the headset's resolution. With none, no compositor draws
REMOTE = ("127.0.0.1", 4242)
PACKET_BYTES = 376
CLONE_NEWNET = 0x40000000


def why_not():
    """What keeps the rig from running here, if anything."""
    if sys.platform != "linux" or not (NATIVE or (CHROOT / "built").exists()):
        return "the Monado rig is not built; on Debian, run tests/headset/build-rig as root"
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        return "the Monado rig needs root, to make its network and mount namespaces"
    return None


def until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)
    return result


@dataclass
class Hand:
    pose: Pose
    active: bool = True
    trigger: bool = False
    a: bool = False
    b: bool = False
    stick: tuple = (0.0, 0.0)

    def packed(self):
        floats = (
            *self.pose.rotation,
            *self.pose.position,
            *[0] * 11,
            self.trigger,
            0,
            0,
            *self.stick,
            0,
            0,
            0,
        )
        flags = (0, self.active, 0, 0, self.a, 0, self.b, 0, self.trigger, 0, 0, 0, 0)
        return struct.pack("<26f13?3x", *floats, *flags)


@dataclass
class Wearer:
    """Change the fields, then `send`."""

    link: socket.socket
    head: Pose = Pose((0.0, 1.65, 0.0), NO_ROTATION)  # noqa: RUF009 (a pose is immutable)
    left: Hand = field(default_factory=lambda: Hand(Pose((-0.25, 1.1, -0.3), NO_ROTATION)))
    right: Hand = field(default_factory=lambda: Hand(Pose((0.25, 1.1, -0.3), NO_ROTATION)))

    def send(self):
        head = struct.pack("<96x7f4x", *self.head.rotation, *self.head.position)
        self.link.sendall(b"mndrmt3\0" + head + self.left.packed() + self.right.packed())


class Rig(Desktop):
    def __init__(self, folder, holder, percent):
        super().__init__(folder, ":77", SCREEN)
        self._folder, self._holder = folder, holder
        self._inside = ["nsenter", f"--target={holder.pid}", "--net", "--mount"]
        self.environment |= {
            "XDG_RUNTIME_DIR": str(folder),
            "XDG_CONFIG_HOME": str(folder),
            "XR_RUNTIME_JSON": "/usr/share/openxr/1/openxr_monado.json",
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": str(percent or ROUGH),
            "XRT_COMPOSITOR_NULL": str(int(not percent)),
            "XRT_COMPOSITOR_DEFAULT_FRAMERATE": "30",  # it draws in software, even when the game has not
            "P_OVERRIDE_ACTIVE_CONFIG": "remote",
            "BACKWALL_PORTS": str(folder / "no-port"),  # a wrong turn in a menu must not open a real one
        }

    def do(self, *action):
        subprocess.run(
            [*self._inside, "xdotool", *map(str, action)], env=self.environment, check=True, timeout=20
        )

    def eyes(self):
        """What the compositor shows to the left eye and to the right."""
        picture = self.look()
        return picture[:, : COMPOSITOR_WIDTH // 2], picture[:, COMPOSITOR_WIDTH // 2 : COMPOSITOR_WIDTH]

    @contextmanager
    def run(self, *command, chroot=not NATIVE, **options):
        """A program that can reach the runtime."""
        place = ["chroot", CHROOT] if chroot else []
        arguments = [*self._inside, *place, "env", f"--chdir={ROOT}", *command]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        with subprocess.Popen(list(map(str, arguments)), env=self.environment, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def mirror(self):
        """The game's own window, moved out from behind the compositor's."""
        self.do("search", "--name", "^Backwall$", "windowmove", COMPOSITOR_WIDTH, 0)
        return self.look()[:, COMPOSITOR_WIDTH:]

    def backwall(self, *arguments, **options):
        return self.run(sys.executable, ROOT / "main.py", *arguments, **options)

    def start(self, running):
        log = running.enter_context((self._folder / "monado.log").open("w"))
        screen = ["-screen", "0", f"{SCREEN[0]}x{SCREEN[1]}x24", "-fbdir", self._folder, "-displayfd", "1"]
        private = [
            "-nolisten",
            "tcp",
            "-nolisten",
            "unix",
            "-nolock",
            "-noreset",
            "-nocursor",
        ]  # the namespace's socket alone
        server = running.enter_context(self.run("Xvfb", ":77", *screen, *private, chroot=False, stderr=log))
        assert server.stdout.readline(), "Xvfb did not start"
        self.monado = running.enter_context(self.run("monado-service", stdout=log, stderr=log))
        until((self._folder / "monado_comp_ipc").exists, "Monado's socket")
        with ThreadPoolExecutor(1) as thread:  # only that thread enters the namespace
            link = running.enter_context(thread.submit(self._connect).result())
        self.wearer = Wearer(link)
        self.wearer.send()

    def _connect(self):
        with Path(f"/proc/{self._holder.pid}/ns/net").open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        link = socket.socket()
        until(lambda: link.connect_ex(REMOTE) == 0, "Monado's remote driver")
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.recv(2 * PACKET_BYTES, socket.MSG_WAITALL)  # its greeting
        return link


def _python():
    """What the chroot needs of this Python. The system's own shares its prefix with all of Debian 12."""
    environment = Path(sys.prefix).resolve()  # the checkout's may be a link
    if sys.base_prefix != "/usr":
        return [sys.base_prefix, environment]
    return [sysconfig.get_path("stdlib"), *Path("/usr/bin").glob("python3*"), environment]


@contextmanager
def monado(percent=ROUGH):
    cache = platformdirs.user_cache_path("backwall", ensure_exists=True)
    shared = ["/proc", "/dev", "/sys", tempfile.gettempdir(), ROOT, cache, *_python()]
    script = """ip link set lo up
        for path; do
            if [ -d "$path" ]; then mkdir -p "$0$path"; else touch "$0$path"; fi
            mount --rbind "$path" "$0$path"
        done
        echo ready; read -r _"""
    command = ["unshare", "--net", "--mount", "sh", "-ec", script, CHROOT, *([] if NATIVE else shared)]
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        holder = running.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        assert holder.stdout.readline(), "the rig's namespaces could not be set up"
        rig = Rig(folder, holder, percent)
        rig.start(running)
        yield rig
