import json
import os
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import tomlkit
from msgspec.structs import replace

from app.site.controller import Controller
from app.site.key import key_path, load_key, make_key
from app.site.loading import load_site
from app.site.node import serve_node
from app.site.verbs import obey
from engine.errors import UserError
from engine.network.calls import Caller
from engine.network.certificates import Authority
from engine.network.link import Address, free_address
from tests.systems import unix_only

STAND_IN = (sys.executable, str(Path(__file__).with_name("stand_in.py")))
WALL = {
    "name": "wall",
    "computer": "left",
    "lower_left": [-1, 0, -1],
    "lower_right": [1, 0, -1],
    "upper_left": [-1, 2, -1],
}
APPLICATIONS = {
    "Plain": [],
    "Game": ["--game"],
    "No primary": ["--fail-on-primary"],
    "No wall": ["--fail-on-left"],
}


@pytest.fixture
def site(tmp_path):
    ports = [free_address().port, free_address().port]
    while abs(ports[0] - ports[1]) < 2:
        ports[1] = free_address().port
    tables = {
        "computer": [{"name": "primary", "port": ports[0]}, {"name": "left", "port": ports[1]}],
        "screen": [WALL],
        "application": [
            {"name": name, "world": "squash", "arguments": more} for name, more in APPLICATIONS.items()
        ],
    }
    (tmp_path / "site.toml").write_text(tomlkit.dumps(tables))
    return load_site(str(tmp_path / "site.toml"))


@contextmanager
def node(site, *computers):
    computers, finished = computers or site.computers, threading.Event()
    load_key(site)
    thread = threading.Thread(target=serve_node, args=(site, computers, finished.is_set, STAND_IN))
    thread.start()
    try:
        until(lambda: listens(computers[-1]))
        yield
    finally:
        finished.set()
        thread.join()


def listens(computer):
    with suppress(OSError), socket.create_connection((computer.address, computer.port)):
        return True


def until(happened):
    deadline = time.monotonic() + 120
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def phases(controller):
    for name in controller.statuses:
        controller.tend(name)
    return [status.phase for status in controller.statuses.values()]


def started(tmp_path):
    return sorted(path.stem for path in tmp_path.glob("*.started"))


def test_the_verbs_work_a_game_on_every_machine(site, tmp_path, capsys):
    def control(*words):
        obey(site, words, as_json=True)
        return json.loads(capsys.readouterr().out)

    def seen(*words):
        return [computer["phase"] for computer in control(*words)["computers"].values()]

    with node(site):
        assert seen("status") == ["idle", "idle"]
        assert seen("start", "game") == ["running", "running"]
        where = ["--site", str(site.path), "--configuration", "default", "--computer", "left"]
        assert json.loads((tmp_path / "left.started").read_text()) == ["squash", *where, "--game"]

        control("set", "Room", "Gravity", "-3.5")
        control("set", "blue", "spin", "[0, 1, 0]")
        control("do", "serve")
        assert control("show", "ROOM")["properties"]["room"]["gravity"] == -3.5
        for words, said in (
            (("set", "room", "gravity", "up"), "must be a number"),
            (("do", "dance"), "choose from serve"),
            (("start",), "lists Plain, Game"),
            (("set", "blue", "spin", json.dumps([0] * 40_000)), "an order may have 64 kB"),
        ):
            with pytest.raises(UserError, match=said):
                control(*words)

        assert seen("pause") == ["paused", "paused"]
        held = control("show", "blue")
        assert control("show", "blue") == held
        assert seen("resume") == ["running", "running"]
        until(lambda: control("show", "blue") != held)

        computers = control("status")["computers"]
        assert "Compiling" not in str(computers["primary"]["errors"])
        processes = [computer["process"] for computer in computers.values()]
        assert seen("stop") == ["idle", "idle"] and not any(map(psutil.pid_exists, processes))
        with pytest.raises(UserError, match="no application is running"):
            control("pause")


@unix_only
def test_a_machine_may_be_away_come_back_and_die(site):
    primary, left = site.computers
    with node(site, primary), closing(Controller(site)) as controller:
        controller.start("Plain")
        controller.await_start("Plain")
        assert phases(controller) == ["running", "unreachable"]
        with node(site, left):
            until(lambda: phases(controller) == ["running", "running"])
            first = {name: status.process for name, status in controller.statuses.items()}
            os.kill(first["left"], signal.SIGKILL)
            until(
                lambda: (
                    phases(controller)[1] == "running"
                    and controller.statuses["left"].process != first["left"]
                )
            )
            assert controller.statuses["primary"].process == first["primary"]

            os.kill(first["primary"], signal.SIGKILL)
            until(lambda: phases(controller) == ["failed", "idle"])
            assert "signal 9" in controller.statuses["primary"].trouble
        assert phases(controller) == ["failed", "unreachable"]


def test_a_machines_error_reaches_the_controller(site):
    with node(site), closing(Controller(site)) as controller:
        for name, who, after in (
            ("No wall", "left", ["running", "failed"]),
            ("No primary", "primary", ["failed", "idle"]),
        ):
            controller.start(name)
            with pytest.raises(UserError, match=f"{who}: there is no tracker on the bench"):
                controller.await_start(name)
            until(lambda after=after: phases(controller) == after)


@unix_only
def test_an_application_that_hangs_is_shown_and_stopped(site, monkeypatch):
    monkeypatch.setattr("app.site.runner.KILL_S", 0.2)
    with node(site, site.computers[0]), closing(Controller(site)) as controller:
        controller.start("Plain")
        controller.await_start("Plain")
        os.kill(controller.statuses["primary"].process, signal.SIGSTOP)
        until(lambda: phases(controller) and "not answering" in controller.statuses["primary"].trouble)
        controller.stop()
        assert phases(controller)[0] == "idle"


def test_a_controller_without_the_key_starts_nothing(site, tmp_path):
    make_key(tmp_path / "other.key", overwrite=False)
    address, order = (
        Address("127.0.0.1", site.computers[0].port),
        b'{"type": "Start", "application": "Plain"}',
    )
    with node(site):
        with closing(Controller(replace(site, key="other.key"))) as stranger:
            with pytest.raises(UserError, match="does not know this key"):
                stranger.start("Plain")
            assert phases(stranger) == ["locked", "locked"]
        # This one has no doubts about the node, so only the node's own check stands in its way.
        trusting = replace(Authority.create().issue("controller"), authority=load_key(site).certificate)
        with closing(Caller(address, trusting)) as caller, pytest.raises(UserError):
            caller.call(order, 1.0)
        with closing(Controller(site)) as controller:
            assert phases(controller) == ["idle", "idle"] and not started(tmp_path)


def test_a_node_starts_only_what_its_own_site_lists(site, tmp_path):
    orders = {
        b'{"type": "Start", "application": "Other"}': 'no application "Other"',
        b'{"type": "Start", "application": "Plain", "arguments": ["--force"]}': "does not know that order",
        b'{"type": "Run", "command": "true"}': "does not know that order",
        b'{"type": "Set", "name": "", "key": "", "value": ' + b"[" * 50_000: "does not know that order",
        b"\xff": "does not know that order",
    }
    address = Address("127.0.0.1", site.computers[0].port)
    with node(site), closing(Caller(address, load_key(site).issue("controller"))) as caller:
        for order, said in orders.items():
            status = json.loads(caller.call(order, 30.0))
            assert status["phase"] == "idle" and said in status["refusal"]
    assert not started(tmp_path)


@unix_only
def test_only_a_site_on_one_machine_makes_its_own_key(site):
    spread = replace(site, computers=(replace(site.computers[0], address="cave-1"),))
    with pytest.raises(UserError, match="backwall site key"):
        load_key(spread)
    assert load_key(site) == load_key(spread)
    assert stat.S_IMODE(key_path(site).stat().st_mode) == 0o600
    with pytest.raises(UserError, match="--force"):
        make_key(key_path(site), overwrite=False)
    key_path(site).write_text(key_path(site).read_text().replace("MI", "IM"))
    with pytest.raises(UserError, match="damaged"):
        load_key(site)


@unix_only
def test_the_real_node_starts_the_real_game(site, command):
    """With an option that `play` refuses, so that no window opens."""
    with subprocess.Popen(
        [*command, "site", "node", "--site", site.path], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert "primary is listening" in process.stderr.readline()
            with (
                closing(Controller(site)) as controller,
                pytest.raises(UserError, match=r"primary: .*No such option"),
            ):
                controller.start("Game")
                controller.await_start("Game")
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.window
def test_the_window_starts_pauses_and_stops(site, desktop):
    with (
        node(site),
        closing(Controller(site)) as watcher,
        desktop.backwall("site", "control", "--site", site.path),
    ):
        for key, phase in (("F5", "running"), ("F6", "paused"), ("F8", "idle")):

            def pressed(key=key, phase=phase):
                """A button is not live until the window has seen the last change."""
                watcher.look()
                if watcher.statuses["primary"].phase not in (phase, "starting", "stopping"):
                    desktop.do("mousemove", 700, 400, "key", key, "sleep", 1.0)
                    return False
                return all(status.phase == phase for status in watcher.statuses.values())

            until(pressed)
        assert watcher.primary is None
