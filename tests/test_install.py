"""What a user installs, and the ways in which systems differ."""

import os
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import psutil
import pytest

from engine import children
from engine.children import ROOT
from engine.errors import UserError
from engine.files import written_whole
from tests.systems import unix_only
from tests.tracking.bench import wait_until
from tracking.player import DEVICE_NAME, Player, list_players, save_player

NOT_INSTALLED = ("benchmarks", "docs", "examples", "tests")
CHILD = """
from engine.children import parents_pipes
reader, writer = parents_pipes()
print("noise", flush=True)
for line in reader:
    writer.write(line.upper())
    writer.flush()
"""


def test_the_wheel_holds_every_module_and_data_file_under_a_name_that_suits_any_system(tmp_path):
    uv = shutil.which("uv") or shutil.which("uv", path=ROOT / ".tools" / "bin")
    if not uv:
        pytest.skip("install uv to build the wheel")
    built = subprocess.run([uv, "build", "--offline", "--wheel", "-o", tmp_path, ROOT], capture_output=True)
    if b"network was disabled" in built.stderr:
        pytest.skip("run `uv build` once, so that uv has the builder")
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    packages = [path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name not in NOT_INSTALLED]
    files = [*ROOT.glob("*.py"), *(path for package in packages for path in package.rglob("[!.]*.*"))]
    assert held == {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    assert {".glsl", ".toml", ".npy", ".css", ".ini", ".ply", ".ogg"} <= {Path(name).suffix for name in held}
    assert len({name.lower() for name in held}) == len(held)
    for part in {part for name in held for part in name.split("/")}:
        assert re.fullmatch(r"[\w.-]+", part, re.ASCII) and not DEVICE_NAME.fullmatch(part.partition(".")[0])


def test_a_child_runs_our_modules_from_any_folder_and_its_prints_spoil_no_message(tmp_path):
    (tmp_path / "engine.py").write_text("raise SystemExit('not ours')")
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "shout.py").write_text(CHILD)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "more"))
        child = children.start(children.python("shout"), cwd=tmp_path)
    assert child.communicate(b"one\r\n\x1atwo\n", timeout=60)[0] == b"ONE\r\n\x1aTWO\n"
    assert child.returncode == 0


@unix_only
def test_ctrl_c_reaches_the_command_alone_and_its_children_end_quietly(command):
    arguments = ["play", "paddle", "--site", "lab", "--headless", "--record", os.devnull]
    with subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, process_group=0) as game:
        wait_until(lambda: psutil.Process(game.pid).children())
        os.killpg(game.pid, signal.SIGINT)
        assert b"Traceback" not in game.communicate(timeout=120)[1]


def test_output_to_a_pipe_is_utf_8_whatever_the_systems_code_page(command, tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "BACKWALL_HOME": str(tmp_path / "鍵")}
    run = subprocess.run([*command, "site", "key"], env=environment, capture_output=True)
    assert (run.returncode, run.stdout.decode().strip()) == (0, str(tmp_path / "鍵" / "site.key"))


def test_a_file_that_another_program_has_open_is_named_and_kept(tmp_path, monkeypatch):
    def as_on_windows(draft, path):
        raise PermissionError(13, "Access is denied", str(draft))

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with (
        pytest.raises(UserError, match=r"a\.csv: close any"),
        written_whole(tmp_path / "a.csv", True) as draft,
    ):
        draft.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_no_player_is_named_as_a_windows_device():
    with pytest.raises(UserError, match="add a letter"):
        save_player("Con", Player())
    save_player("Conor", Player())
    assert list_players() == ["Conor"]
