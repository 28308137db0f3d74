"""What sound costs the game's thread, the whole process and memory. Each case has a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

# By speakers. Each mixes in real time, for a device that plays nothing; the last is pygame's mixer.
CASES = {
    "auto": {"ALSOFT_DRIVERS": "null"},
    "headphones": {"ALSOFT_DRIVERS": "null"},
    "cube": {"ALSOFT_DRIVERS": "null"},
    "stereo": {"ALSOFT_DRIVERS": "none", "SDL_AUDIODRIVER": "disk"},
}
FRAMES, FRAME_S, FRAMES_BETWEEN_HITS = 360, 1 / 60, 20


def measure(speakers):
    import psutil
    import pygame  # noqa: F401  (the window has loaded it already)
    from msgspec.structs import replace

    from engine.sound.sound import Sound
    from engine.spatial.pose import ORIGIN
    from tests.engine.sound.studio import contact, court

    def hear_us(snapshot):
        start_s = time.thread_time()
        sound.hear(snapshot, ORIGIN)
        return (time.thread_time() - start_s) * 1e6

    place, surfaces = court(), ("racquet", "front", "floor")
    crowd = tuple(contact(ball=f"ball {number}") for number in range(10_000))
    before, start_s, start_cpu_s = psutil.Process().memory_info().rss, time.thread_time(), time.process_time()
    with Sound(speakers) as sound:
        opening_s = time.thread_time() - start_s
        print(sound.description)
        ready_s = time.process_time() - start_cpu_s
        print(f"  opening: {opening_s * 1e3:.1f} ms on this thread, {ready_s * 1e3:.0f} ms on all")
        quiet, loud, start_cpu_s = [], [], time.process_time()
        for frame in range(FRAMES):
            hit, since = divmod(frame, FRAMES_BETWEEN_HITS)
            contacts = () if since else (contact(surfaces[hit % 3], 4 + hit, time_s=frame * FRAME_S),)
            snapshot = replace(place, time_s=frame * FRAME_S, contacts=contacts)
            (quiet if since else loud).append(hear_us(snapshot))
            time.sleep(FRAME_S)
        share = (time.process_time() - start_cpu_s) / (FRAMES * FRAME_S)
        grown_mb = (psutil.Process().memory_info().rss - before) / 1e6
        crowded = [hear_us(replace(place, contacts=crowd)) for _ in range(20)]
        medians = " / ".join(f"{statistics.median(times):.0f}" for times in (quiet, loud, crowded))
        print(f"  a frame with 0 / 1 / 10,000 contacts: {medians} us")
        print(f"  three hits a second: {share:.1%} of a core, {grown_mb:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        for speakers, settings in CASES.items():
            with tempfile.TemporaryDirectory() as folder:
                quietly = {"PYGAME_HIDE_SUPPORT_PROMPT": "1", "SDL_DISKAUDIOFILE": f"{folder}/sound.raw"}
                command = [sys.executable, "-m", "benchmarks.sound", speakers]
                subprocess.run(command, env=os.environ | settings | quietly, check=True)
