"""The real command inside the rig, and what can be seen of it from outside."""

import functools
import json
from contextlib import contextmanager

from app.memory import recall
from engine.errors import UserError
from tests.headset.rig import until
from tracking.recording.reader import Recording

SETTLING_FRAMES = 3  # one under way, one that reads the controllers, and one that shows the result


class Sitting:
    def __init__(self, rig, process, log, recording):
        self.rig, self.wearer, self.process, self._log, self.recording = (
            rig,
            rig.wearer,
            process,
            log,
            recording,
        )

    def said(self):
        """Its standard error, where Monado names each OpenXR function as it is called."""
        return self._log.read_text(errors="replace")

    def calls(self, function):
        return self._log.read_bytes().count(function.encode())

    def until(self, condition, what):
        def met():
            assert self.process.poll() is None, f"the game ended before {what}: {self.said()[-2000:]}"
            return condition()

        return until(met, what)

    def settle(self):
        """Send the wearer's state, and wait until the game has answered it."""
        self.wearer.send()
        for function in ("xrSyncActions", "xrEndFrame"):
            goal = self.calls(function) + SETTLING_FRAMES
            self.until(lambda: self.calls(function) >= goal, function)  # noqa: B023 (used at once)

    def press(self, hand, control, value=True):
        """Work a button or the stick, and let go."""
        for state in (value, getattr(hand, control)):
            setattr(hand, control, state)
            self.settle()

    def latest(self):
        """The last snapshot that has reached the recording, if any has."""
        return (
            _last_snapshot(self.recording, self.recording.stat().st_size) if self.recording.exists() else None
        )

    def when(self, condition, what):
        """The first new snapshot that is seen to meet a condition."""
        before = self.latest()

        def found():
            now = self.latest()
            return now and (not before or now.time_s > before.time_s) and condition(now) and now

        return self.until(found, what)

    def edits(self, kind):
        with Recording(self.recording) as recording:
            return [edit for _, edits in recording.inputs() for edit in edits if isinstance(edit, kind)]

    def result(self):
        output = self.process.communicate(timeout=120)[0]
        assert self.process.returncode == 0, self.said()[-2000:]
        return json.loads(output.splitlines()[-1])


@functools.lru_cache(1)
def _last_snapshot(path, size):
    """It is read again only when it has grown."""
    try:
        with Recording(path) as recording:
            return recording.snapshot(recording.tick_count - 1) if recording.tick_count else None
    except UserError:
        return None


def answer_beforehand(**settings):
    """As after a first start."""
    memory = recall()
    for name, value in ({"seated": False} | settings).items():
        setattr(memory.headset, name, value)
    memory.save()


@contextmanager
def sitting(rig, folder, *arguments):
    log, recording = folder / "stderr.txt", folder / "game.mcap"
    rig.environment |= {"OXR_DEBUG_ENTRYPOINTS": "1", "OXR_NO_PRINTING": "0"}
    options = ("--display", "hmd", "--size", "480x270", "--quality", 1, "--record", recording, "--json")
    with log.open("w") as errors, rig.backwall("play", *arguments, *options, stderr=errors) as process:
        game = Sitting(rig, process, log, recording)
        game.until(lambda: game.calls("xrAcquireSwapchainImage") > SETTLING_FRAMES, "its first pictures")
        game.settle()
        yield game
