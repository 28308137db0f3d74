import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pygame
import pytest

from benchmarks.mouse import SOLO_GAMES
from engine.events import Serve
from tests.systems import linux_only, unix_only
from tracking.recording.reader import Recording
from tracking.recording.writer import Recorder

AUTOPLAY = ("play", "squash", "--autoplay", 4, "--headless", "--seconds", 6)


def last_json(result):
    return json.loads(result.stdout.splitlines()[-1])


@contextmanager
def started(*arguments):
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_a_recording_replays_and_verifies(backwall):
    played = last_json(backwall(*AUTOPLAY, "--record", "a.mcap", "--json"))
    assert played["hits"] >= 3 and played["seconds"] == 6 and set(played["sensors"]) == {"hand", "back"}
    assert last_json(backwall("replay", "a.mcap", "--headless", "--json")) == played
    assert last_json(backwall("replay", "a.mcap", "--verify", "--json")) == played
    assert last_json(backwall(*AUTOPLAY, "--seed", 1, "--json"))["state_hash"] != played["state_hash"]


def test_verify_notices_a_changed_input(backwall, tmp_path):
    backwall(*AUTOPLAY, "--record", "a.mcap")
    with Recording(tmp_path / "a.mcap") as old, Recorder(tmp_path / "b.mcap", old.setup, False) as new:
        for tick, (samples, edits) in enumerate(old.inputs()):
            new.add(samples, [Serve()] if tick == 239 else edits, old.snapshot(tick))
    assert "differently at 2.000 s" in backwall("replay", "b.mcap", "--verify", fails=True).stderr


@pytest.mark.display
def test_a_replay_looks_as_the_game_did(backwall, tmp_path):
    backwall(*AUTOPLAY, "--record", "a.mcap", "--screenshot", "a.png", "--size", "480x270")
    backwall("replay", "a.mcap", "--headless", "--screenshot", "b.png", "--size", "480x270")
    a, b = (
        pygame.surfarray.array3d(pygame.image.load(tmp_path / name)).astype(int)
        for name in ("a.png", "b.png")
    )
    assert a.shape == (480, 270, 3) and a.std() > 30
    assert (np.abs(a - b)[:, 50:220].max(axis=2) > 20).mean() < 0.005


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tennis"], "paddle, squash, enclosed"),
        (["broken.toml"], "broken.toml is not valid TOML"),
        (["paddle", "--tracker", "fastrak:no-such-port"], "no-such-port"),
        (["paddle", "--tracker", "log:broken.toml"], "broken.toml"),
        (["paddle", "--sensors", "back"], "must include hand"),
        (["paddle", "--record", "broken.toml"], "already exists"),
        (["paddle", "--screenshot", "broken.toml"], "already exists"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(backwall, tmp_path, arguments, message):
    (tmp_path / "broken.toml").write_text("name = ")
    assert message in backwall("play", *arguments, "--headless", "--seconds", 1, fails=True).stderr
    assert (tmp_path / "broken.toml").read_text() == "name = "


@pytest.mark.parametrize("game", SOLO_GAMES)
@pytest.mark.parametrize("stations", [1, 2, 3])
@unix_only
def test_a_real_tennis_stroke_hits_a_ball_through_an_emulated_fastrak(
    backwall, command, data, game, stations
):
    stroke = data / "mocap/bvh/lvargas_Derecha_7seg.bvh"
    with started(*command, "emulate", "fastrak", "--log", stroke, "--stations", stations) as emulator:
        tracker = f"fastrak:{emulator.stdout.readline().strip()}"
        options = ("--headless", "--seconds", 4, "--record", "a.mcap", "--json")
        played = last_json(backwall("play", game, "--tracker", tracker, *options))
    assert played["hits"] >= 1 and list(played["sensors"]) == ["hand", "back", "elbow"][:stations]
    assert last_json(backwall("replay", "a.mcap", "--verify", "--json")) == played


@linux_only
def test_a_killed_game_keeps_its_recording_and_leaves_nothing_behind(backwall, command, tmp_path):
    path = tmp_path / "a.mcap"
    with started(*command, "emulate", "fastrak") as emulator:
        tracker = f"fastrak:{emulator.stdout.readline().strip()}"
        with started(
            *command, "play", "paddle", "--tracker", tracker, "--headless", "--record", path
        ) as game:
            deadline = time.monotonic() + 120
            while not (path.exists() and path.stat().st_size > 60_000) and time.monotonic() < deadline:
                time.sleep(0.05)
            children = psutil.Process(game.pid).children(recursive=True)
            shared = [Path(m.path) for m in psutil.Process(game.pid).memory_maps(False) if "s" in m.perms]
            game.kill()
        _, alive = psutil.wait_procs(children, timeout=30)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert shared and not any(name.exists() and name.is_relative_to("/dev/shm") for name in shared)
    assert last_json(backwall("replay", path, "--verify", "--json"))["seconds"] > 0.3
