"""A computer that draws or sounds the primary's frames, and simulates nothing."""

import sys
from contextlib import ExitStack, suppress

import numpy as np
import pygame
from msgspec.structs import replace

from app.result import Result
from app.walls.post import Post
from app.walls.scene import Scene, changed
from engine.display.pacing import without_collections
from engine.errors import UserError
from engine.network.barrier import Follow
from engine.network.link import connect
from engine.snapshot import Contact
from engine.sound.sound import Sound

CONNECT_S = 0.3  # for each try; the window and the controller are seen to between tries
WAITING = "waiting for the primary"
NONSENSE = (ValueError, LookupError, ArithmeticError)  # from a frame that fits its types at most


def run_node(post: Post) -> Result:
    """Until the primary ends, or this computer is stopped."""
    with ExitStack() as stack:
        node = Node(post, stack)
        with suppress(KeyboardInterrupt), without_collections(), node.join() as follow:
            node.follow(follow)
        if post.viewing.screenshot and node.walls and node.scene:
            post.photographed.save(node.walls, node.scene, post.viewing.screenshot)
        return node.result


class Node:
    def __init__(self, post: Post, stack: ExitStack) -> None:
        self._post, self.result = post, Result()
        self.scene: Scene | None = None
        self._address, self._identity = post.credentials()
        self._note_swap = stack.enter_context(post.swap_log())
        viewing, speakers = post.viewing, post.speakers
        self.sound = stack.enter_context(Sound(speakers)) if speakers and not viewing.headless else None
        draws = post.drawn and (viewing.screenshot or not viewing.headless)
        self.walls = stack.enter_context(post.drawn.open()) if draws else None
        if self.walls:
            self.walls.use_models(viewing.models())
            self.walls.hide_pointer()

    def join(self) -> Follow:
        post, told = self._post, False
        number = [duty.computer for duty in post.everyone[1:]].index(post.duty.computer)
        while True:
            self._attend(WAITING)
            try:
                return Follow(connect(self._address, self._identity, CONNECT_S), number)
            except UserError:
                if not (told or post.supervisor):
                    print(f"Waiting for the primary at {self._address}, with the same key", file=sys.stderr)
                told = True

    def follow(self, follow: Follow) -> None:
        while not follow.ended:
            exposed = self._attend("" if follow.led else WAITING)
            if messages := follow.frames():
                self.show(messages, follow)
            elif exposed and self.walls and self.scene:
                self._post.drawn.draw(self.walls, self.scene)
                self.walls.show(paced=False)

    def show(self, messages: list[bytes], follow: Follow) -> None:
        """The last of them. Those that are too late to be shown are still heard."""
        try:
            with np.errstate(all="ignore"):
                self._show(self._taken(messages), follow)
        except NONSENSE as error:
            raise UserError(
                f"cannot use the primary's frames ({error!s:.100}); install the same Backwall everywhere"
            ) from error

    def _taken(self, messages: list[bytes]) -> Scene:
        scene, contacts = self.scene, list[Contact]()
        for message in messages:
            scene = changed(scene, message)
            contacts += scene.snapshot.contacts
        assert scene
        if len(messages) > 1:
            scene = scene._replace(snapshot=replace(scene.snapshot, contacts=tuple(contacts)))
        self.scene = scene
        return scene

    def _show(self, scene: Scene, follow: Follow) -> None:
        frame, watching = follow.frame, scene.watching
        if self.walls:
            self._post.drawn.draw(self.walls, scene)
            self.walls.finish()
        follow.meet()
        self._note_swap(frame, scene)
        if self.walls:
            self.walls.show(paced=False)
        if self.sound and watching.volume is not None:
            if self.sound.volume != watching.volume:
                self.sound.volume = watching.volume
            self.sound.hear(scene.snapshot, watching.ears, watching.record)
        self.result.add((), (), scene.snapshot)
        self.result.frames += 1

    def _attend(self, problem: str) -> bool:
        """To the controller and the windows. True if one must be drawn again."""
        if self._post.supervisor:
            self._post.supervisor.poll(None, problem)
        kinds = [event.type for event in pygame.event.get()] if self.walls else []
        if pygame.QUIT in kinds or pygame.WINDOWCLOSE in kinds:
            raise KeyboardInterrupt
        return pygame.WINDOWEXPOSED in kinds
