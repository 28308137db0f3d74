import pytest

from engine.errors import UserError
from tracking.logs import rows
from tracking.logs.read import read_log

HEADER = "time,sensor,x,y,z,qx,qy,qz,qw\n"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_CHARACTERS", 500)


@pytest.mark.parametrize("sensor", ["201", "-1", "1.5"])
def test_a_number_that_is_no_station_is_refused_with_its_line(tmp_path, sensor):
    lines = [f"{n / 100},{sensor if n == 700 else 2},0,0,0,0,0,0,1\n" for n in range(1500)]
    (tmp_path / "a.csv").write_text(HEADER + "".join(lines))
    with pytest.raises(UserError, match=f"line 702: sensor is '{sensor}'"):
        read_log(tmp_path / "a.csv")


def test_a_log_that_stops_being_regular_is_read_to_its_end(tmp_path):
    lines = [f"{n / 100},2,{n},0,0,0,0,0,1\n" for n in range(1500)]
    lines[1100] = "# a pause\n\n" + lines[1100]
    (tmp_path / "a.csv").write_text(HEADER + "".join(lines))
    assert read_log(tmp_path / "a.csv")["position"][:, 0].tolist() == list(range(1500))
