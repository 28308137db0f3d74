"""The editor over a match in the window. The game goes on, and is recorded, while its world is edited."""

from functools import partial
from pathlib import Path

import pygame

from app.court import Court
from app.editor import drafts
from app.editor.controls import Controls
from app.flying import by_stick
from app.headset.wearer import SNAPS_RAD
from app.screen import STALL_S, Frame, Screen, steer, turn_by_drag
from app.stage import Stage
from engine.errors import UserError
from engine.events import TICK_S, Serve, Turn
from engine.spatial.vector import ZERO, Vector
from engine.world.effects import blown_up
from games.file import worlds_folder
from ui.editor.board import Button, Page, warning
from ui.editor.editor import Editor

# Each further thing makes an edit slower, so what is carried moves less often.
FEW_THINGS, MOVE_S = 100, 0.00005


def build(stage: Stage, draft: Path | None = None) -> None:
    """Until the player goes back to play. A `draft` is taken up at once."""
    if court := stage.court:
        Building(court, stage.screen, draft, reads_buttons=stage.session.venue is None).run()
        stage.go(stage.play)


class Building:
    def __init__(
        self, court: Court, screen: Screen, draft: Path | None = None, reads_buttons: bool = True
    ) -> None:
        """At a site, the wand's buttons arrive as keys, and so are not to be read from its samples."""
        self._court, self._screen, self._workshop = court, screen, court.workshop
        self._match, self._game = court.match, court.match.game
        self.editor = editor = Editor(self._workshop.bench, self._tools, self._extras)
        self._controls = Controls(editor, screen, {pygame.K_s: self._save})
        editor.moves_every_s = max(len(self._game.world.things) - FEW_THINGS, 0) * MOVE_S
        self._done = False
        self._reads_buttons = reads_buttons
        self._frame = court.frame()
        with editor.guarded():
            if draft:
                self._take_up(draft)
        self._earlier = self._workshop.earlier_drafts()
        if self._earlier and not draft:
            editor.open(self._draft_page)

    def run(self) -> None:
        screen, court = self._screen, self._court
        screen.window.hold_pointer(False)
        self._match.resume()
        screen.lap()
        with court.for_editing():
            try:
                while not (self._done or self._match.over):
                    elapsed_s = screen.lap()
                    self._match.count_frame(elapsed_s)
                    if elapsed_s > STALL_S:
                        self._match.resume()
                        elapsed_s = 0.0
                    screen.show(self.step(elapsed_s))
            finally:
                self.editor.put_down()
                self._keep()

    def step(self, elapsed_s: float) -> Frame:
        """Whatever is edited in it shows in the frame that it returns."""
        screen, court, editor, controls = self._screen, self._court, self.editor, self._controls
        events = screen.events()
        self._aim(elapsed_s)
        for event in events:
            if not controls.handle(event):
                self._handle(event)
        controls.feel(court.hand_samples if self._reads_buttons else ())
        if not pygame.key.get_mods() & (pygame.KMOD_CTRL | pygame.KMOD_META):
            steer(court.camera, elapsed_s)
        court.pilot.fly(elapsed_s, not editor.carried, controls.flies_by_hand, self._stick())
        if not editor.carried:
            self._keep()
        waiting = editor.world is not self._game.world
        frame = self._frame = court.advance(max(elapsed_s, TICK_S * waiting), screen.outlet.lead_s)
        self._aim(0.0, pointing=False)
        stopped = self._game.world.stopped
        notice = blown_up(stopped[-1]) if stopped else self._match.feed.notice()
        return frame._replace(marks=controls.marks(), overlay=warning(notice))

    def _aim(self, elapsed_s: float, pointing: bool = True) -> None:
        game, court, visor = self._game, self._court, self._screen.visor
        racquet = game.avatar.racquet if court.live and game.avatar else None
        self.editor.ignored = (game.racquet,) if racquet else ()
        if visor:
            visor.room_from_stage = self._frame.room_from_tracker or visor.room_from_stage
            self._controls.aim_in_headset(visor, racquet, elapsed_s)
        else:
            view = court.camera.view(self._frame.snapshot, self._screen.window.size)
            self._controls.aim(view, racquet, game.rig.spot)
        if pointing:
            self._controls.point()

    def _handle(self, event: pygame.Event) -> None:
        camera, key = self._court.camera, event.key if event.type == pygame.KEYDOWN else None
        if key in (pygame.K_ESCAPE, pygame.K_b):
            self._leave()
        elif key in SNAPS_RAD and hasattr(event, "side"):
            self._match.post(Turn(SNAPS_RAD[key]))
        elif key == pygame.K_c:
            self._court.recentre()
        elif key == pygame.K_v:
            self.editor.say(f"Camera: {camera.next_mode()}")
        elif event.type == pygame.MOUSEMOTION and any(event.buttons[1:]):
            turn_by_drag(camera, event)
        elif event.type == pygame.MOUSEWHEEL:
            camera.move(0.0, 0.0, 0.4 * event.y)
        elif event.type == pygame.APP_WILLENTERBACKGROUND:
            self._match.resume()

    def _stick(self) -> Vector:
        visor = self._screen.visor
        if visor is None or self.editor.carried:
            return ZERO
        return by_stick((visor.now.left, visor.now.right), visor.head)

    def _keep(self) -> None:
        with self.editor.guarded(changes=False):
            self._workshop.keep()

    def _tools(self) -> list[Button]:
        return [
            Button("Save", self._save, "Ctrl+S") if self._workshop.unsaved else Button("Save"),
            Button("Play", self._leave, "Back to the game, as it is now. B does it too."),
        ]

    def _leave(self) -> None:
        self._done = True

    def _extras(self) -> list[Button]:
        buttons = [
            Button(
                "Back to the court", self._court.recentre, "If you have lost your way. C does it too.", ""
            ),
            Button("Serve", partial(self._match.post, Serve()), "Put the game's ball in play", ""),
            Button("Save a copy", partial(self._save, True), "Among your own worlds", ""),
        ]
        if self._earlier:
            offer = partial(self.editor.open, self._draft_page)
            buttons.append(Button("Unsaved edits", offer, "", drafts.when(self._earlier[0])))
        return buttons

    def _save(self, as_copy: bool = False) -> None:
        self.editor.put_down()
        if not (as_copy or self._workshop.unsaved):
            self.editor.say("There is nothing new to save.")
            return
        path = self._workshop.save(as_copy)
        listed = path.is_relative_to(worlds_folder().resolve())
        self.editor.say(
            f'Saved as "{path.stem}". It is under Worlds in the menu.' if listed else f"Saved {path.name}"
        )

    def _take_up(self, draft: Path) -> None:
        if gone := self._workshop.take_up(draft):
            self.editor.say(f"Left out, as they are no longer in this world: {', '.join(gone)}", bad=True)

    def _draft_page(self) -> Page:
        def answer(wanted: bool) -> None:
            self._take_up(path) if wanted else drafts.discard(path)
            self._earlier = self._workshop.earlier_drafts()
            self.editor.back()

        if not self._earlier:
            raise UserError("there are no unsaved edits")
        path = self._earlier[0]
        rows = [
            [Button("Bring them back", partial(answer, True), "Undo takes them away again")],
            [Button("Not now", self.editor.back, "They stay on offer")],
            [Button("Throw them away", partial(answer, False), "This cannot be undone")],
        ]
        return Page("Unsaved edits", f"This world was edited on {drafts.when(path)}, and not saved.", rows)
