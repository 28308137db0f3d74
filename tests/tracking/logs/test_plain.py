import random

import pytest

from engine.errors import UserError
from tracking.logs import plain, rows
from tracking.logs.plain import plain_numbers
from tracking.logs.read import read_log

HEADER = "time,sensor,x,y,z,qx,qy,qz,qw\n"


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(plain, "PIECE_CHARACTERS", 50)
    monkeypatch.setattr(rows, "BLOCK_CHARACTERS", 500)


def test_numbers_are_exactly_pythons():
    chance = random.Random(0)

    def cell():
        whole, fraction = (chance.randrange(10 ** chance.randrange(1, 25)) for _ in range(2))
        ending = chance.choice(["", f".{fraction:012}", f".{fraction}e{chance.randrange(-330, 250)}"])
        return f"{chance.choice(['', '-', ' '])}{whole}{ending}"

    lines = [[cell() for _ in range(3)] for _ in range(3000)]
    values = plain_numbers("\n".join(map(",".join, lines)), 3)
    assert values.tolist() == [list(map(float, line)) for line in lines]


@pytest.mark.parametrize(
    "odd",
    ["1\n2,3,4", "1,null", "null,null", "1,2,null,3,4", "1,true", "1,", "", "1,2],[3", '1,"2"', "1,1e999"],
)
def test_whatever_else_json_allows_is_not_plain(odd):
    for before in range(30):
        assert plain_numbers("1,2\n" * before + odd + "\n" + "1,2\n" * 20, 2) is None


@pytest.mark.parametrize("sensor", ["201", "-1", "1.5"])
def test_a_number_that_is_no_station_is_refused_with_its_line(tmp_path, sensor):
    lines = [f"{n / 100},{sensor if n == 700 else 2},0,0,0,0,0,0,1\n" for n in range(1500)]
    (tmp_path / "a.csv").write_text(HEADER + "".join(lines))
    with pytest.raises(UserError, match=f"line 702: sensor is '{sensor}'"):
        read_log(tmp_path / "a.csv")


def test_a_log_that_stops_being_plain_is_read_to_its_end(tmp_path):
    lines = [f"{n / 100},2,{n},0,0,0,0,0,1\n" for n in range(1500)]
    lines[1100] = "# a pause\n\n" + lines[1100]
    (tmp_path / "a.csv").write_text(HEADER + "".join(lines))
    assert read_log(tmp_path / "a.csv")["position"][:, 0].tolist() == list(range(1500))
