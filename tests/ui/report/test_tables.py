import csv

import numpy as np

from ui.report.tables import BLOCK_ROWS, Column, write_arrays


def test_numbers_are_spelt_as_python_would_round_them(tmp_path):
    random, count = np.random.default_rng(0), BLOCK_ROWS + 50
    awkward = [0, -0.0, -1e-7, -0.5, 0.999996, -9.999996, 100, 1e-5, 1e20, np.nan, np.inf, 10.10001]
    arrays = {
        "near": random.normal(0, 3, count).astype(np.float32),
        "words": np.array([b"", b"measured"])[random.integers(2, size=count)],
        "far": 1.7e9 + random.normal(0, 1e5, count),
        "awkward": np.resize(awkward, count),
    }
    write_arrays(tmp_path / "a.csv", {Column(name, "", ""): values for name, values in arrays.items()})
    with (tmp_path / "a.csv").open(newline="") as file:
        written = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    assert written.pop("words") == arrays["words"].astype(str).tolist()
    for name, cells in written.items():
        rounded = np.round(arrays[name].astype(float), 5)
        assert cells == [f"{x:z.5f}".rstrip("0").rstrip(".") if np.isfinite(x) else "" for x in rounded]
