import csv
import json
import math
from pathlib import Path

import pytest

TWIST = Path(__file__).parents[1] / "engine/world/wrist_twist.toml"


def test_a_twist_of_the_wrist_hits_the_ball(backwall, tmp_path):
    result = backwall("simulate", TWIST, "--seconds", 2, "--out", "state.csv", "--json")
    (contact,) = json.loads(result.stdout)["contacts"]
    turn_rad = math.atan2(0.06, 0.1) - math.asin((0.028575 + 0.005) / math.hypot(0.06, 0.1))
    assert (contact["from"], contact["to"]) == ("bat", "blue")
    assert contact["time"] == pytest.approx(1 + 0.025 * turn_rad / math.radians(80), abs=1e-5)
    rows = list(csv.DictReader((tmp_path / "state.csv").read_text().splitlines()))
    assert [float(row["time"]) for row in rows] == [tick / 120 for tick in range(241)]
    assert float(rows[0]["y"]) == 1.56 and float(rows[-1]["vy"]) > 8
    assert (
        "already exists"
        in backwall("simulate", TWIST, "--seconds", 1, "--out", "state.csv", fails=True).stderr
    )


def test_a_name_stays_text_in_the_table(backwall, tmp_path):
    (tmp_path / "w.toml").write_text("[[object]]\nname = '=SUM(1,\"2\")'\ntype = 'ball'")
    rows = list(
        csv.DictReader(backwall("simulate", "w.toml", "--seconds", 1, "--out", "-").stdout.splitlines())
    )
    assert {row["object"] for row in rows} == {'\'=SUM(1,"2")'}
    assert float(rows[-1]["y"]) == pytest.approx(-4.757, abs=0.005)  # ln(cosh(t sqrt(g k))) / k
