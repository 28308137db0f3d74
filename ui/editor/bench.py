"""Where edits are tried before they are posted, and remembered so that they can be undone."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from engine.errors import UserError
from engine.events import EnterRoom, MoveObject, Restart, SetProperty, WorldEdit
from engine.world.editing import undoing
from engine.world.file import WorldFile
from engine.world.scene import Scene
from engine.world.world import World
from games.actions import check_actions
from games.file import GameFile, check_rules

MOST_STEPS = 500


class Step(NamedTuple):
    words: str  # such as "move blue"
    before: WorldFile
    after: WorldFile


class Bench:
    def __init__(self, running: World, post: Callable[[WorldEdit], object]) -> None:
        """`running` is only read. What is posted may reach it at any later time."""
        self.running, self._post = running, post
        self.done: deque[Step] = deque(maxlen=MOST_STEPS)
        self.undone: list[Step] = []
        self._awaited: list[Scene] = []  # after each edit under way. While they live, none is built again
        self._ahead, self._seen = running, running.scene

    @property
    def world(self) -> World:
        """The running one, or else how it will be once the edits under way have reached it."""
        running = self.running
        if running.scene is not self._seen:
            self._seen, now = running.scene, (running.file, running.room)
            arrived = [n for n, scene in enumerate(self._awaited, 1) if (scene.file, scene.room.name) == now]
            del self._awaited[: max(arrived, default=len(self._awaited))]  # with none, another has edited
        return self._ahead if self._awaited else running

    def do(self, words: str, *edits: WorldEdit, going_on: bool = False) -> None:
        """As one step, or with `going_on` as more of the last. After a UserError, nothing was posted."""
        before, after = self.world.file, self._send(*edits)
        if going_on and self.done and self.done[-1].words == words:
            self.done[-1] = self.done[-1]._replace(after=after)
        elif after != before:
            self.done.append(Step(words, before, after))
            self.undone.clear()

    def undo(self) -> None:
        """A step that others' edits have overtaken raises UserError, and is dropped."""
        step = self.done.pop()
        self._send(undoing(step.before, step.after))
        self.undone.append(step)

    def redo(self) -> None:
        step = self.undone.pop()
        self._send(undoing(step.after, step.before))
        self.done.append(step)

    def refused(self) -> None:
        """The edits under way will never arrive."""
        while self.done and any(self.done[-1].after is scene.file for scene in self._awaited):
            self.done.pop()
        self._awaited.clear()

    def _send(self, *edits: WorldEdit) -> WorldFile:
        trial, stages = self.world.copy(), []
        edits = tuple(_within_its_type(edit, trial.file) for edit in edits)
        for edit in edits:
            trial.apply(edit)
            stages.append(trial.scene)
        if not all(isinstance(edit, MoveObject | Restart | EnterRoom) for edit in edits):
            _check_whole(trial)
        self._ahead = trial
        self._awaited += stages
        for edit in edits:
            self._post(edit)
        return trial.file


def _check_whole(world: World) -> None:
    """As loading would, in every room: what suits this one may not suit another."""
    file = world.file
    for name in [room.name for room in file.rooms] or [world.room]:
        try:
            room = world if name == world.room else World(file, name)
        except UserError as error:
            raise UserError(f'in the room "{name}": {error}') from None
        if isinstance(file, GameFile) and name == file.room(None).name:
            check_rules(file.game, room)
            check_actions(file.actions, file.game, room)


def _within_its_type(edit: WorldEdit, file: WorldFile) -> WorldEdit:
    """No file can unset what one of the world's own types states, so that goes back to the type's value."""
    if not (file.types and isinstance(edit, SetProperty)):
        return edit
    like = next((item.like for item in file.objects if item.name == edit.name), None)
    stated = next((own for own in file.types if own["name"] == like), {}).get(edit.key)
    if isinstance(stated, dict) and isinstance(edit.value, dict):
        return replace(edit, value=stated | edit.value)
    return replace(edit, value=stated) if edit.value is None else edit
