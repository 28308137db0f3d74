"""Runs inside the rig: shows one flat colour to each eye, and prints a line of JSON for each frame."""

import json
import time
from contextlib import closing

from engine.display.window import Window
from engine.display.xr.access import open_headset

COLOURS = ((200, 100, 30), (30, 128, 200))


def probe():
    report = {}

    def paint(eyes, framebuffer, size):
        from OpenGL import GL

        report["eyes"] = eyes
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        for half, colour in enumerate(COLOURS):
            GL.glScissor(half * size[0] // 2, 0, size[0] // 2, size[1])
            GL.glClearColor(*(part / 255 for part in colour), 1)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    with Window((64, 64)), closing(open_headset()) as headset:
        for _ in range(10_000):
            began_s = time.perf_counter()
            headset.wait()
            headset.submit(paint)
            headset.pulse("right", 0.5, 0.02)
            report |= {"focused": headset.focused, "lead_s": headset.display_time_s - time.perf_counter()}
            print(json.dumps(report | {"readings": headset.readings(began_s)}), flush=True)


if __name__ == "__main__":
    probe()
