"""What sound costs, and how promptly and wholly speech arrives. Each device has a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# By speakers. Each mixes in real time, for a device that plays nothing; the last is pygame's mixer.
CASES = {
    "auto": {"ALSOFT_DRIVERS": "null"},
    "headphones": {"ALSOFT_DRIVERS": "null"},
    "cube": {"ALSOFT_DRIVERS": "null"},
    "stereo": {"ALSOFT_DRIVERS": "none", "SDL_AUDIODRIVER": "disk"},
}
FRAMES, FRAME_S, FRAMES_BETWEEN_HITS = 240, 1 / 60, 20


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
        print(f"  8 moving loops: {crowd_share(sound, loops=8):.1%} of a core")
        print(f"  8 talkers: {crowd_share(sound, talkers=8):.1%} of a core")


def crowd_share(sound, loops=0, talkers=0):
    from engine.sound.voices import Voices
    from tests.engine.sound.network import packets
    from tests.engine.sound.studio import TONE, start

    playing, voices = [start(sound, TONE, None, 0.1, loop=True) for _ in range(loops)], Voices(sound, 10.0)
    said, start_s, start_cpu_s = packets(), time.monotonic(), time.process_time()
    for number, packet in enumerate(said):
        for place, each in enumerate(playing):
            each.position = (number / 50, 1.0, place)
        for name in map(str, range(talkers)):
            voices.place(name, (number / 50, 1.0, -1.0))
            voices.add(name, packet, number / 50)
        time.sleep(max(start_s + number / 50 - time.monotonic(), 0.0))
    for each in playing:
        each.stop()
    return (time.process_time() - start_cpu_s) / (time.monotonic() - start_s)


def conversation(folder, busy_s):
    """In real time, from a file to a file, in a game of 60 frames a second that is busy for part of each."""
    import numpy as np
    import soundfile

    from engine.sound.microphone import Microphone
    from engine.sound.sound import Sound
    from engine.sound.voices import Voices
    from tests.engine.sound.studio import levels_db, onset_s, speech

    soundfile.write(said := folder / "said.wav", speech(5.0), 48000)
    with Sound("stereo", wav=folder / "heard.wav", overwrite=True) as sound, Microphone(said) as microphone:
        assert sound.available
        voices, on_the_way, spoken_s = Voices(sound, 10.0), [], time.time()
        voices.place("talker", (3.0, 0.0, 0.0))
        while (now_s := time.time()) < spoken_s + 5.3:
            for packet in on_the_way:
                voices.add("talker", packet, now_s)
            on_the_way = microphone.take(True, now_s)
            while time.time() < now_s + busy_s:
                pass
            time.sleep(max(now_s + FRAME_S - time.time(), 0.0))
    with soundfile.SoundFile(folder / "heard.wav") as file:
        heard, start_s = file.read(), float(file.comment)
    loud = np.flatnonzero(np.abs(heard[:, 1]) > 0.01)
    gaps = (np.diff(np.flatnonzero(heard[loud[0] : loud[-1], 1])) > 96).sum()
    first_ms = (start_s + onset_s(heard) - spoken_s) * 1e3
    last_ms = (start_s + loud[-1] / 48000 - spoken_s - 5.0) * 1e3
    side_db = np.diff(levels_db(heard))[0]
    print(f"  busy for {busy_s * 1e3:.0f} ms a frame: {gaps} gaps, {side_db:.0f} dB on the talker's side")
    print(f"    {first_ms:.0f} ms late at the start, {last_ms:.0f} at the end")


def networks():
    import numpy as np

    from tests.engine.sound.network import call

    chance, count = np.random.default_rng(0), 3000
    lost = np.where(chance.random(count) < 0.02, np.inf, 0.0)
    for name, transits_s, speed in (
        ("perfect", np.zeros(count), 1.0),
        ("0-30 ms of jitter, 2% lost", chance.uniform(0, 0.03, count) + lost, 1.0),
        ("0-100 ms of jitter", chance.uniform(0, 0.1, count), 1.0),
        ("bursts of 6", (5 - np.arange(count) % 6) * 0.02, 1.0),
        ("clock 0.1% fast", np.zeros(count), 1.001),
        ("clock 0.1% slow", np.zeros(count), 0.999),
    ):
        heard = call(transits_s, speed)
        delay_ms, late = (
            np.median(list(heard.played.values())) * 1e3,
            np.isfinite(transits_s).sum() - len(heard.played),
        )
        print(f"  {name}: read {delay_ms:.0f} ms after sending, {late} of {count} too late")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        for speakers, settings in CASES.items():
            quietly = {"PYGAME_HIDE_SUPPORT_PROMPT": "1", "SDL_DISKAUDIOFILE": f"{folder}/sound.raw"}
            command = [sys.executable, "-m", "benchmarks.sound", speakers]
            subprocess.run(command, env=os.environ | settings | quietly, check=True)
        print("Speech, from the mouth to the mix")
        for busy_s in (0.002, 0.012):
            conversation(Path(folder), busy_s)
    print("The jitter buffer, over a minute of a simulated network")
    networks()
