import pytest

from app.match import demonstration
from app.site.supervisor import Supervisor
from engine.errors import UserError
from games.file import load_game
from tracking.player import Player
from ui.control.messages import Do, Look

WORLD = """
[[object]]
name = "blue"
type = "ball"
[[action]]
name = "On the Moon"
set = { room.gravity = 1.62, blue.Colour = "#cccccc", game.pace = 0.5 }
"""


class Line:
    """In place of the pipe to `site node`."""

    open = True

    def listen(self):
        pass

    def receive(self):
        return self.order

    def send(self, progress):
        self.progress = progress


def world(folder, text=WORLD):
    (folder / "world.toml").write_text(text)
    return load_game(str(folder / "world.toml"))


def test_a_worlds_action_is_offered_and_sets_all_its_properties_in_one_tick(tmp_path):
    match, line = demonstration(world(tmp_path), Player()), Line()
    supervisor = Supervisor(line)
    for line.order in (Look(), Do("on the moon")):
        supervisor.poll(match)
        assert line.progress.actions == ("serve", "recentre", "On the Moon") and not line.progress.refusal
    match.tick()
    game = match.game
    assert (game.world.file.gravity, game.world.leaves["blue"].colour, game.rules.pace) == (
        1.62,
        "#cccccc",
        0.5,
    )
    line.order = Do("Mars")
    supervisor.poll(match)
    assert line.progress.refusal == 'there is no action "Mars"; choose from serve, recentre, On the Moon'


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("red.", "blue.", 'action "On the Moon": set: .*"red"'),
        ("gravty", "gravity", 'action "On the Moon": set: .*gravty'),
        ("7", "0.5", 'action "On the Moon": set: game: pace'),
        ("set = { gravity = 1, ", "set = { ", "set.*gravity"),
    ],
)
def test_a_mistake_in_an_action_is_refused_with_the_world(wrong, right, message, tmp_path):
    with pytest.raises(UserError, match=f"world.toml: .*{message}"):
        world(tmp_path, WORLD.replace(right, wrong))
