"""Computer players in online matches, over a bad network and a perfect one side by side.

python -m benchmarks.online [--seconds 100] [--courts 3]    real processes in network namespaces; needs root
python -m benchmarks.online simulated [--rallies 40]        one thread, and far more rallies for the time

Each player has a round trip of 100 ms to the hub, so twice that to the other player.
"""

import argparse
import json
import math
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from app.online.headless import Pacer, computer_match
from app.online.side import Side
from benchmarks.hosting import HubProcess
from benchmarks.links import FRAME_S, Net, short_game
from benchmarks.relay import ADDRESSES, Relay
from engine.network.client import Client
from engine.network.invitation import load_invitation
from engine.online import Hear, Hit

NETWORKS = {"perfect": (0.0, 0.0, 0.0), "bad": (0.05, 0.01, 0.02)}  # delay, jitter and loss, each way
HUB = f"{ADDRESSES['hub']}:7447"


class Log:
    """What one side's game made of a match."""

    def __init__(self, match):
        self._game, self._post, match.post = match.game, match.post, self._hear
        self.rallies, self.ages_s = [], []

    def _hear(self, edit):
        if isinstance(edit, Hear) and isinstance(edit.move, Hit) and edit.move.touch:
            self.ages_s.append(edit.age_s)
        self._post(edit)

    def look(self):
        """Pairs are by side, so that the two logs of a match should be equal."""
        score, side = self._game.referee.score, self._game.rival.referee.side
        if score.rallies > len(self.rallies):
            order = slice(None, None, -1 if side else 1)
            row = {"length": score.last.hits, "let": not score.last.winner, "final": bool(score.winner)}
            pairs = {"points": score.points, "games": score.games, "hits": (score.hits, len(self.ages_s))}
            self.rallies.append(row | {key: pair[order] for key, pair in pairs.items()})

    def result(self):
        return {"rallies": self.rallies, "ages_s": self.ages_s}


def game_of(options):
    return short_game(options.game, tuple(options.points), difficulty=options.difficulty)


def player(options):
    """One side of every court."""
    matches = [computer_match(game_of(options), options.level, int(path.stem[5:])) for path in options.seats]
    computer_match(game_of(options), options.level).tick()
    with ExitStack() as stack:
        courts = []
        for number, (path, match) in enumerate(zip(options.seats, matches, strict=True)):
            client = stack.enter_context(Client(load_invitation(path)))
            client.enter(f"Court {number}")
            courts.append((client, Side(client, match), Pacer(match), Log(match)))
        end_s = time.monotonic() + options.seconds
        while time.monotonic() < end_s:
            for client, side, pacer, log in courts:
                pacer.run(time.monotonic())
                side.poll(client.poll(now_s := time.monotonic()), now_s)
                log.look()
            time.sleep(FRAME_S - time.monotonic() % FRAME_S)
    print(json.dumps([log.result() for *_, log in courts]))


def start(stack, name, options):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    relay = stack.enter_context(Relay(name[0], *NETWORKS[name]))
    rooms = ", ".join(f'{{ name = "Court {number}" }}' for number in range(options.courts))
    (folder / "courts.toml").write_text(f'room = [{rooms}]\nobject = [{{ name = "ball", type = "ball" }}]')
    limits = ["--seats", 2 * options.courts, "--seconds", options.seconds + 120]
    hub = HubProcess(folder, [folder / "courts.toml", "--listen", HUB, *limits])
    hub.command[:0] = relay.inside("hub")
    hub.start()
    stack.callback(hub.kill)
    players = []
    for side in (1, 2):
        seats = [hub.invitation(2 * court + side) for court in range(options.courts)]
        command = [sys.executable, "-m", "benchmarks.online", *sys.argv[1:], "--seats", *seats]
        players.append(subprocess.Popen([*relay.inside("players"), *command], stdout=subprocess.PIPE))
        stack.callback(players[-1].kill)
    return relay, players


def real(options):
    with ExitStack() as stack:
        running = {name: start(stack, name, options) for name in NETWORKS}
        for name, (relay, players) in running.items():
            logs = [json.loads(process.communicate(timeout=options.seconds + 120)[0]) for process in players]
            print(
                f"{name}: {relay.passed} packets took {1e3 * relay.delayed_s / relay.passed:.1f} ms; "
                f"{relay.dropped / (relay.passed + relay.dropped):.2%} were dropped"
            )
            yield name, list(zip(*logs, strict=True))


def simulated(options):
    for name, faults in NETWORKS.items():
        net = Net(*faults)
        logs = [Log(net.play(seat, game_of(options), options.level).match) for seat in (1, 2)]
        while len(logs[0].rallies) < options.rallies:
            net.step()
            for log in logs:
                log.look()
        yield name, [[log.result() for log in logs]]


def summarise(name, courts):
    """Returns the mean length of a rally, and its relative error."""
    pairs = [pair for one, other in courts for pair in zip(one["rallies"], other["rallies"], strict=False)]
    differing = sum(one | {"hits": 0} != other | {"hits": 0} for one, other in pairs)
    counts = [
        [log["rallies"][common - 1]["hits"] for log in court]
        for court in courts
        if (common := min(len(log["rallies"]) for log in court))
    ]
    lost = sum(abs(a - b) for one, other in counts for a, b in zip(one, other, strict=True))
    lengths = [one["length"] for one, _ in pairs]
    mean, error = statistics.mean(lengths), statistics.stdev(lengths) / math.sqrt(len(lengths))
    ages_ms = sorted(1e3 * age_s for court in courts for log in court for age_s in log["ages_s"])
    print(
        f"{name}: {sum(one['final'] for one, _ in pairs)} matches finished; {len(pairs)} rallies, "
        f"{sum(one['let'] for one, _ in pairs)} of them lets; the sides differed on {differing}; "
        f"{lost} of {sum(sum(one) for one, _ in counts)} hits were lost\n"
        f"{name}: {mean:.2f} +- {error:.2f} hits a rally; a hit took {statistics.median(ages_ms):.0f} ms "
        f"at the median, {ages_ms[len(ages_ms) * 99 // 100]:.0f} ms at the 99th percentile",
        flush=True,
    )
    return mean, error / mean


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("part", nargs="?", default="real", choices=("real", "simulated"))
    parser.add_argument("--game", default="racquetball", choices=("racquetball", "squash-match"))
    parser.add_argument("--difficulty", default="real", choices=("easy", "medium", "real"))
    parser.add_argument("--level", type=int, default=3)
    parser.add_argument("--points", type=int, nargs="+", default=[2], help="that win each game of a match")
    parser.add_argument("--seconds", type=float, default=100)
    parser.add_argument("--courts", type=int, default=3)
    parser.add_argument("--rallies", type=int, default=40)
    parser.add_argument("--seats", type=Path, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the namespaces are removed
    if options.seats:
        player(options)
        return
    results = real(options) if options.part == "real" else simulated(options)
    (perfect, one), (bad, other) = [summarise(name, courts) for name, courts in results]
    ratio = bad / perfect
    print(f"rallies are {ratio:.0%} +- {ratio * math.hypot(one, other):.0%} as long as with no delay")


if __name__ == "__main__":
    main()
