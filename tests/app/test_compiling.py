import sys

import pytest

from app import compiling
from engine import children, compiled
from engine.errors import UserError
from engine.world.program import every_act


def test_a_child_helps_only_with_an_empty_cache_and_ends_with_the_wait(monkeypatch, tmp_path):
    started, start = [], children.start

    def start_idler(command, **options):
        started.append(start([sys.executable, "-c", "import time; time.sleep(600)"], **options))
        return started[-1]

    def refuse(*_):
        raise UserError("however the wait ends")

    monkeypatch.setattr(children, "start", start_idler)
    monkeypatch.setattr(compiling, "demonstration", refuse)

    def children_with(cache):
        with monkeypatch.context() as patch, pytest.raises(UserError):
            patch.setattr(compiled, "_cache_folder", lambda _: str(cache))
            compiling.load_compiled_code(None)
        return len(started)

    assert children_with(tmp_path / "could not be made") == 0
    assert children_with(tmp_path) == 1 and started[0].returncode is not None
    (tmp_path / "world").mkdir()
    (tmp_path / "world" / "stepping.run.nbi").touch()
    assert children_with(tmp_path) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")
def test_the_child_stops_compiling_when_its_parent_is_killed(tmp_path):
    with children.start(children.python(compiling.__name__), env={"XDG_CACHE_HOME": str(tmp_path)}) as child:
        child.stdin.close()  # as the system does for a parent that is killed
    assert child.returncode == 0 and len(list(tmp_path.rglob("*.nbi"))) < len(every_act())
