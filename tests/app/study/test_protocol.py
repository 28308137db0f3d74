import itertools
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.study.order import plan, williams_square
from app.study.protocol import load_study
from app.study.results import Results
from engine.errors import UserError
from games.file import worlds_folder

START = 'game = "squash"\nseconds = 1\n'
FIRST = '[[condition]]\nname = "first"\n'
LAST = START + FIRST + '[[condition]]\nname = "last"\n'


def study(tmp_path, text):
    (tmp_path / "p.toml").write_text(text)
    return load_study(str(tmp_path / "p.toml"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (START, "condition is missing"),
        ('game = "squash"\n' + FIRST, "seconds is missing"),
        ("version = 2\n" + LAST, "version is 2"),
        ("blokcs = 2\n" + LAST, '"blokcs"'),
        ("trials = 0\n" + LAST, "trials is 0"),
        ("trials = 1000\nblocks = 1000\n" + LAST, "blocks and trials"),
        ("quality = 9\n" + LAST, "quality is 9"),
        (LAST.replace("1", "nan"), "seconds is NaN"),
        (LAST.replace("squash", "chess"), 'game: there is no game or file "chess"'),
        (LAST.replace("last", "First"), 'name "first" is given twice'),
        (LAST + 'sensors = ["back"]', 'condition "last": sensors'),
        (LAST + 'sensors = ["hand", "knee"]', 'condition "last": sensors number 2 is "knee"'),
        (LAST + 'visible = "hand"', 'condition "last": there is no key "visible"'),
        (LAST + "set = 3", 'condition "last": set must name'),
        (LAST + 'set.visible = "hand"', "set: visible must be an object"),
        (LAST + 'set.tracking.visible = "arm"', 'condition "last": set: tracking: visible is "arm"'),
        (LAST + "set.tracking.delay_s = 100", "delay_s is 100, but must be a number from 0 to 1 s"),
        (LAST + "set.tracking.delay_s = 2027-01-01", "delay_s is"),
        (LAST + "set.room.gravty = 1", 'room: there is no key "gravty"'),
        (LAST + "set.red.radius = 1", 'no object is named "red"'),
        (LAST + 'set.blue.colour = "red"', 'blue: colour is "red"'),
        (LAST + 'set.game.wall = "nowhere"', 'game: wall is "nowhere"'),
        (LAST + "set.game.opponent = 2", "no opponent"),
        (LAST + "set.game.seed = 2", "game.seed"),
    ],
)
def test_a_broken_protocol_is_refused_by_its_key(tmp_path, text, named):
    with pytest.raises(UserError) as refusal:
        study(tmp_path, text)
    assert named in str(refusal.value) and "p.toml" in str(refusal.value)


def test_a_condition_overrides_the_protocol_in_any_letter_case(tmp_path):
    text = "set.game.pace = 0.5\nset.tracking.delay_s = 0.1\n" + LAST.replace("squash", "racquetball")
    first, last = study(
        tmp_path, text + 'set.Tracking.Delay_S = 0.2\nset.game.match.scoring = "side-out"'
    ).settings
    assert [edit.value for s in (first, last) for edit in s.edits if edit.key == "delay_s"] == [0.1, 0.2]
    assert (last.file.game.pace, last.file.game.match.scoring) == (0.5, "side-out")
    assert last.file.game.match.points == first.file.game.match.points


def test_a_world_file_is_found_beside_the_protocol(tmp_path):
    (tmp_path / "moon.toml").write_text('gravity = 1.6\nobject = [{ name = "blue", type = "ball" }]')
    assert study(tmp_path, LAST.replace("squash", "moon.toml")).practice.file.gravity == 1.6


def test_a_change_is_noticed_in_a_world_that_is_found_by_its_name(tmp_path):
    worlds_folder().mkdir(parents=True)
    digests = {study(tmp_path, LAST).world}
    for gravity in (1, 2):
        text = f'gravity = {gravity}\nobject = [{{ name = "blue", type = "ball" }}]'
        (worlds_folder() / "moon.toml").write_text(text)
        digests.add(study(tmp_path, LAST.replace("squash", "moon")).world)
    assert len(digests) == 3 and "" in digests


@given(st.integers(2, 12))
def test_each_condition_comes_in_each_place_and_after_each_other_equally_often(count):
    square = williams_square(count)
    places = Counter(place for row in square for place in enumerate(row))
    pairs = Counter(pair for row in square for pair in itertools.pairwise(row))
    assert (len(places), len(pairs)) == (count * count, count * (count - 1))
    assert len({*places.values(), *pairs.values()}) == 1


def test_the_example_is_balanced_in_each_block_and_its_seeds_never_change():
    example = load_study("seeing-the-arm")
    plans = [plan(example, order, "P1") for order in range(1, 7)]
    for trials in list(zip(*plans, strict=True))[1:]:
        assert list(Counter(trial.setting.name for trial in trials).values()) == [2, 2, 2]
    assert len({trial.seed for trial in plans[0]}) == 13
    assert plan(example, 1, "=1+1 <b>")[0].seed == 6715054


def test_a_table_that_is_open_in_a_spreadsheet_does_not_stop_a_study(tmp_path, monkeypatch, capsys):
    results = Results(tmp_path, load_study("seeing-the-arm").protocol, "P1", None, True)
    replace = Path.replace

    def as_on_windows(draft, path):
        if path.suffix == ".csv":
            raise PermissionError(13, "Access is denied")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    results.save()
    assert "trials.csv: close any program" in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*.*")] == ["progress.json"]
