"""Speech from a file, from one `backwall join` into the offline mixes of others: its delay, side and reach.

python -m benchmarks.voice
"""

import json
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from app.agent import Agent
from benchmarks.desktop import BACKWALL
from benchmarks.hosting import hosted
from engine.sound.output import RATE_HZ
from tests.engine.sound.studio import level_db, levels_db, onset_s, speech

SPEAKER = "0,2"  # the clubhouse's cells are 6 m wide
LISTENERS = {
    "2 m to the listener's right": "-2,2",
    "2 m to the left": "2,2",
    "4.5 m ahead": "0,6.5",
    "7 m away, outside the aura": "7,2",
}
SPEECH_S, STAY_S, PATIENCE_S = 1.5, 3.2, 120


class Heard(NamedTuple):
    samples: np.ndarray  # left and right
    start: float  # seconds since 1970
    report: dict


def recite(hub, folder, places, times=1):
    """When each recital began, and what was heard at each place. It takes two seats more than places."""
    folder = Path(folder)
    soundfile.write(folder / "speech.wav", speech(SPEECH_S), RATE_HZ)

    def join(seat, at, *options):
        command = [*BACKWALL, "join", hub.invitation(seat), "--headless", "--json", f"--at={at}", *options]
        process = stack.enter_context(
            subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log)
        )
        stack.callback(process.kill)
        return process

    def report(process):
        return json.loads(process.communicate(timeout=PATIENCE_S)[0].splitlines()[-1])

    with ExitStack() as stack:
        log = stack.enter_context((folder / "joined.log").open("w"))
        mixes = {seat: folder / f"heard-{seat}.wav" for seat, _ in enumerate(places, 3)}
        listeners = [
            join(seat, at, "--sound-out", mixes[seat], "--seconds", 300) for seat, at in enumerate(places, 3)
        ]
        with Agent(hub.invitation(2)) as usher:
            give_up_s = time.monotonic() + PATIENCE_S
            while not mixes.keys() <= {person.seat for person in usher.room.people() if person.position}:
                assert time.monotonic() < give_up_s and all(each.poll() is None for each in listeners)
                usher.wait(0.1)
        speaking = ("--say", folder / "speech.wav", "--seconds", STAY_S)
        spoken = [report(join(1, SPEAKER, *speaking))["spoke_at"] for _ in range(times)]
        for listener in listeners:
            listener.terminate()
        reports = [report(listener) for listener in listeners]
    return spoken, [
        Heard(soundfile.read(mix)[0], float(soundfile.SoundFile(mix).comment), facts)
        for mix, facts in zip(mixes.values(), reports, strict=True)
    ]


def main():
    with tempfile.TemporaryDirectory() as folder, hosted(folder, seats=6) as hub:
        os.environ["BACKWALL_HOME"] = folder
        spoken, heard = recite(hub, folder, LISTENERS.values(), times=5)
    print(f"Load {os.getloadavg()[0]:.1f}. The speaker is:")
    for where, (samples, start, _) in zip(LISTENERS, heard, strict=True):
        if not samples.any():
            print(f"  {where}: every sample is zero")
            continue
        firsts = [round((began - start) * RATE_HZ) for began in spoken]
        delays_ms = [
            1000 * (onset_s(samples[first:][:RATE_HZ]) - onset_s(speech(SPEECH_S))) for first in firsts
        ]
        left_db, right_db = levels_db(samples)
        print(
            f"  {where}: delay median {np.median(delays_ms):.0f} ms, most {max(delays_ms):.0f} ms; "
            f"right minus left {right_db - left_db:+.1f} dB; "
            f"level {level_db(samples) - level_db(heard[0].samples):+.1f} dB"
        )


if __name__ == "__main__":
    main()
