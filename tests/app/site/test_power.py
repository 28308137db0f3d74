import socket
import sys
import threading
from contextlib import closing

import pytest

from app.site.file import Projector
from app.site.parsing import parse_site
from app.site.pjlink import projector_power
from app.site.power import Mains
from app.site.virtual_projector import VirtualProjector
from engine.errors import UserError
from engine.network.link import free_address
from ui.control.messages import Power


def scripted(replies, **keys):
    """What a projector that says these lines is sent, and what is made of them."""
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve():
            with server.accept()[0] as line:
                for reply in replies:
                    line.sendall(reply)
                    heard.append(line.recv(200))

        thread = threading.Thread(target=serve)
        thread.start()
        power = projector_power(Projector("p", port=server.getsockname()[1], **keys), on=True)
        thread.join()
    return heard[:-1], power


def test_the_worked_example_of_the_standard():
    replies = [b"PJLINK 1 498e4a67\r", b"%1POWR=0\r", b"%1POWR=OK\r", b"%1powr=3\r", b"%1ERST=020010\r"]
    heard, power = scripted(replies, password="JBMIAProjectorLink")
    assert heard == [
        b"5d8409bc1c3fa39749434aa3a5c38682%1POWR ?\r",
        b"%1POWR 1\r",
        b"%1POWR ?\r",
        b"%1ERST ?\r",
    ]
    assert power == Power("warming", "lamp error, filter warning")


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([b"HTTP/1.1 400 Bad Request\r"], "does not speak PJLink"),
        ([b"PJLINK 0\r", b"%1POWR=2\r", b"%1POWR=ERR3\r"], "busy"),
        ([b"PJLINK 0\r", b"%1POWR=ERR4\r"], "broken down"),
        ([b"PJLINK 0\r", b"x" * 200], "not PJLink"),
        ([b"PJLINK 0\r"], "hung up"),
    ],
)
def test_trouble_is_a_result(replies, said):
    power = scripted(replies)[1]
    assert power.failed and said in power.problem


def test_the_emulator_wants_its_password():
    with closing(VirtualProjector(password="secret", warming_s=0)) as virtual:
        assert "password" in projector_power(Projector("p", port=virtual.port), on=True).problem
        right = Projector("p", port=virtual.port, password="secret")
        assert [projector_power(right, on).state for on in (None, True, None, False)] == [
            "off",
            "on",
            "on",
            "off",
        ]


def test_mains_are_cut_last_and_a_dead_projector_holds_up_nothing(tmp_path):
    def switch(name):
        note = "import sys; print(*sys.argv[1:], file=open('log', 'a'))"
        return {"name": name} | {
            way: [sys.executable, "-Sc", note, name, f"{way} $HOME;"] for way in ("on", "off")
        }

    with closing(VirtualProjector(warming_s=0)) as virtual:
        tables = {
            "computer": [{"name": "pc", "switch": "rack"}],
            "projector": [
                {"name": "dead", "port": free_address().port},
                {"name": "p", "port": virtual.port, "switch": "s"},
            ],
            "switch": [switch("s"), switch("rack")],
        }
        mains = Mains(parse_site(tables, tmp_path / "site.toml"))
        mains.look()
        assert not (tmp_path / "log").exists()
        with pytest.raises(UserError, match=r"^dead: 127\.0\.0\.1"):
            mains.switch([], True)
        assert [power.state for power in mains.powers.values()] == ["unreachable", "on", "on", "on"]
        with pytest.raises(UserError, match='projector "p" is on'):
            mains.switch(["s"], False)
        with pytest.raises(UserError, match=r"^dead: [^;]*$"):
            mains.switch([], False)
    assert (tmp_path / "log").read_text().splitlines() == ["s on $HOME;", "rack on $HOME;", "s off $HOME;"]


def test_a_command_that_fails_says_why(tmp_path):
    switch = {"name": "s", "on": [sys.executable, "-c", "exit('no such outlet')"], "off": ["./gone"]}
    mains = Mains(parse_site({"switch": [switch]}, tmp_path / "site.toml"))
    for on, said in ((True, "ended with 1: no such outlet"), (False, "gone cannot be run")):
        with pytest.raises(UserError, match=said):
            mains.switch(["s"], on)
