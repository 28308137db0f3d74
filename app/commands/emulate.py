"""`backwall emulate`: a virtual tracker on a pseudo-terminal."""

import math
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.log_options import LogFlags
from app.options import PlayerName, Seconds
from engine.errors import UserError

FAULT_HELP = (
    "unplug, far (out of range), press (the button), reboot or cable (pulled). START is in seconds from "
    "the start of the stream. May be given several times."
)


def emulate(
    device: Annotated[str, Argument(help="fastrak, isotrak, liberty, patriot or flock.")],
    stations: Annotated[
        int | None, Option(min=1, metavar="N", help="How many sensors. One, or as many as the log has.")
    ] = None,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="Move the sensors as in this log, and not in forehands.")
    ] = None,
    baud: Annotated[
        int | None, Option(metavar="N", help="Speak only at this rate, and not at whichever the host sets.")
    ] = None,
    extended_range: Annotated[bool, Option("--extended-range", help="Give a flock an ERC.")] = False,
    noise_mm: Annotated[float, Option(min=0, max=100, metavar="MM", help="Noise on each axis.")] = 0.0,
    batch_ms: Annotated[
        float, Option(min=0, max=255, metavar="MS", help="Deliver in batches, as a USB adapter does.")
    ] = 0.0,
    damage: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="Lose or insert a byte in this share of records.")
    ] = 0.0,
    left_streaming: Annotated[
        bool, Option("--left-streaming", help="Start as another program might have left the device.")
    ] = False,
    fault: Annotated[
        list[str] | None, Option(metavar="KIND[:STATION]@START[+SECONDS]", help=FAULT_HELP)
    ] = None,
    seconds: Seconds = None,
    player: PlayerName = None,
    *,
    log_options: LogFlags,
) -> None:
    """Run a virtual tracker on a pseudo-terminal, whose path is the first line printed."""
    if sys.platform == "win32":
        raise UserError("Windows has no pseudo-terminals; play a log with --tracker log:FILE instead")
    from tracking.devices.catalogue import device_name
    from tracking.devices.flock import EXTENDED_SCALE_M
    from tracking.emulators.catalogue import EMULATORS
    from tracking.emulators.faults import parse_mishap
    from tracking.emulators.flock import VirtualFlock
    from tracking.emulators.scene import Motion, Scene
    from tracking.emulators.swing import swing
    from tracking.emulators.terminal import Terminal  # type: ignore[attr-defined, unused-ignore]
    from tracking.emulators.wire import Wire

    name = device_name(device)
    kind = EMULATORS[name]
    mishaps = [parse_mishap(text) for text in fault or ()]
    if stations and stations > kind.most_stations:
        raise UserError(f"--stations is {stations}, but a {name} has at most {kind.most_stations}")
    if math.isnan(noise_mm + batch_ms + damage):
        raise UserError("--noise-mm, --batch-ms and --damage each take a number, and nan is none")
    if extended_range and kind is not VirtualFlock:
        raise UserError(
            f"only a flock has an extended-range controller; leave out --extended-range for a {name}"
        )

    motion: Motion = swing
    if log:
        from tracking.emulators.log_motion import LogMotion
        from tracking.logs.read import read_log
        from tracking.player import load_player

        table = read_log(log, log_options, load_player(player))
        reach_m = EXTENDED_SCALE_M if extended_range else kind.reach_m
        motion = played = LogMotion(table, stations, kind.most_stations, reach_m)
        stations = played.stations
        if played.farthest_m > reach_m:
            print(
                f"{log} goes {played.farthest_m:.2f} m from the transmitter; "
                f"with its power-on settings a {name} reaches {reach_m:.2f} m",
                file=sys.stderr,
            )

    stations = stations or 1
    for text, mishap in zip(fault or (), mishaps, strict=True):
        if not 1 <= mishap.station <= stations:
            raise UserError(f"--fault {text} names no station of the {stations} there are; see --stations")
    scene = Scene(motion, stations, mishaps, noise_mm / 1000)
    wire = Wire(damage=damage, batch_s=batch_ms / 1000)
    tracker = VirtualFlock(scene, wire, extended_range=True) if extended_range else kind(scene, wire)
    if left_streaming:
        tracker.leave_streaming()
    end_s = math.inf if seconds is None else time.perf_counter() + seconds
    with closing(Terminal(tracker, baud)) as terminal, suppress(KeyboardInterrupt):
        print(terminal.path, flush=True)
        print(
            f"Try: backwall play squash --tracker {name}:{terminal.path}    Ctrl-C ends it.", file=sys.stderr
        )
        terminal.serve(lambda: time.perf_counter() >= end_s)
