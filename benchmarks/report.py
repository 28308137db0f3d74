"""The report of an hour's play, beside reading the same file with the MCAP library and saving with numpy."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from app.match import demonstration
from benchmarks.logs import MB, RATE_HZ, SECONDS, SENSORS, cost, minute_of_samples
from engine.events import ROLES, TICK_HZ, UseSensors
from engine.properties import as_tables
from games.file import load_game
from tracking.player import Player
from tracking.recording.encoder import TickEncoder
from tracking.recording.output import Output
from tracking.recording.writer import WRITE_EVERY_S
from tracking.table import to_samples

ROUNDS = 3
REFRESH_HZ = 60
PEER = """
import sys, numpy, mcap.reader
with open(sys.argv[1], "rb") as file:
    for _ in mcap.reader.make_reader(file, validate_crcs=True).iter_messages(log_time_order=False):
        pass
numpy.savetxt(sys.argv[2], numpy.random.random((int(sys.argv[3]), int(sys.argv[4]))), "%.5f", ",")
"""


def record_an_hour(path):
    """The computer's play, in batches as a live game writes them, with four noisy sensors at 240 Hz."""
    file = load_game("squash")
    match, per_tick = demonstration(file, Player()), RATE_HZ * SENSORS // TICK_HZ
    edits = [UseSensors({str(station + 1): ROLES[station] for station in range(SENSORS)})]
    with path.open("wb") as out:
        output = Output(out, {"world": as_tables(file)})
        encoder, played = TickEncoder(output), []
        for minute in range(SECONDS // 60):
            samples = list(to_samples(minute_of_samples(minute)))
            for first in range(0, len(samples), per_tick):
                match.tick()
                played.append((samples[first : first + per_tick], edits, match.game.snapshot))
                edits = []
                if len(played) == WRITE_EVERY_S * TICK_HZ:
                    shown = played[:: TICK_HZ // REFRESH_HZ]
                    encoder.write(played, [(snapshot.time_s, 1 / REFRESH_HZ) for *_, snapshot in shown], [])
                    played = []
        output.finish()


def main():
    """Given a file's name, it keeps the recording there, and uses it again."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "hour.mcap")
        if not path.exists():
            record_an_hour(path)
        page, table = Path(folder, "hour.html"), Path(folder, "hour-samples.csv")
        rounds = {"report": [], "mcap and savetxt": []}
        for _ in range(ROUNDS):
            rounds["report"].append(cost("main.py", "report", path, "--out", page, "--force"))
            with table.open() as lines:
                shape = (SECONDS * TICK_HZ, next(lines).count(",") + 1)
            rounds["mcap and savetxt"].append(cost("-c", PEER, path, Path(folder, "peer.csv"), *shape))
        print(*(f"{each.name} {each.stat().st_size / MB:.1f} MB" for each in (path, page, table)), sep=", ")
        for name, costs in rounds.items():
            wall_s, cpu_s, peak = map(statistics.median, zip(*costs, strict=True))
            print(f"{name:17} {wall_s:5.1f} s, {cpu_s:5.1f} s of CPU, {peak:4.0f} MB")


if __name__ == "__main__":
    main()
