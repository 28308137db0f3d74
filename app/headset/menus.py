"""What a player is asked, and can set, inside a headset."""

import math
from collections.abc import Callable
from functools import partial

import pygame

from app.headset.settings import Corners, marked, rectangle
from app.headset.visor import Visor
from app.stage import BACK_ENTRY, Activity, Entry, Stage
from engine.display.overlay import Mark
from engine.display.xr.reading import SIDES, Side
from engine.events import Recentre
from engine.spatial.pose import apply
from ui.guide import guide_overlay
from ui.theme import ACCENT

POSTURES = {
    False: ("Standing", "Stand up before a game starts"),
    True: ("Seated", "The ball comes within reach of a chair"),
}
SQUARES_M = (1.5, 2.0, 3.0)
CEILINGS_M = (None, 2.0, 2.2, 2.4, 2.6, 3.0)
CORNER_NAMES = ("first", "second", "third", "last")
MARKING = "Go to the {} corner of your free space. Hold a controller above it, and pull the trigger."


def welcome(stage: Stage, then: Activity) -> None:
    """Ask whatever is not yet known about the player and the room."""
    tracker = stage.session.source.headset
    if tracker and tracker.visor.settings.seated is None:
        _ask_hand(stage, then)
    else:
        _align_if_needed(stage, then)


def entry(stage: Stage) -> Entry:
    if visor := stage.screen.visor:
        choose = partial(stage.choose, "Headset", visor.headset.description, partial(_settings, stage, visor))
        return Entry("Headset", "Hand, seat, play area and footwork", choose)
    return Entry("Play in a headset", "Through OpenXR", partial(_put_on, stage))


def recentre(stage: Stage) -> None:
    stage.session.post(Recentre())
    stage.play()


def _put_on(stage: Stage) -> None:
    stage.put_on_headset()
    welcome(stage, lambda: None)


def _ask_hand(stage: Stage, then: Activity) -> None:
    def answer(hand: Side) -> None:
        _use_hand(stage, hand)
        _ask_posture(stage, then)

    hands = sorted(SIDES, key=lambda hand: hand != stage.session.player.hand)
    entries = [Entry(f"{hand.capitalize()} hand", "", partial(answer, hand)) for hand in hands]
    stage.choose("Your racquet hand", "Point, or push a stick, then pull the trigger", lambda: entries, then)


def _ask_posture(stage: Stage, then: Activity) -> None:
    def answer(seated: bool) -> None:
        stage.session.set_headset(seated=seated)
        _align_if_needed(stage, then)

    entries = [Entry(*words, partial(answer, seated)) for seated, words in POSTURES.items()]
    back = partial(_ask_hand, stage, then)
    stage.choose("Standing or seated?", "Clear an arm's length all round you", lambda: entries, back)


def _align_if_needed(stage: Stage, then: Activity) -> None:
    tracker = stage.session.source.headset
    if tracker and tracker.arm and not tracker.alignment:
        stage.align()
    then()


def _use_hand(stage: Stage, hand: Side) -> None:
    from calibration.typed import with_hand

    if hand != stage.session.player.hand:
        stage.session.save_player(with_hand(stage.session.player, hand))


def _settings(stage: Stage, visor: Visor) -> list[Entry]:
    session, settings, tracker = stage.session, visor.settings, stage.session.source.headset

    def setting(label: str, detail: str, **change: object) -> Entry:
        return Entry(label, detail, partial(session.set_headset, **change), stays=True)

    hand, ceiling_m = session.player.hand, settings.ceiling_m
    posture, detail = POSTURES[bool(settings.seated)]
    higher_m = next((height for height in CEILINGS_M if height and height > (ceiling_m or 0)), None)
    entries = [
        Entry(f"Racquet hand: {hand}", "", partial(_use_hand, stage, SIDES[hand == "left"]), stays=True),
        setting(posture, detail, seated=not settings.seated),
        Entry("Play area", _describe_area(visor), partial(_choose_area, stage, visor)),
        setting(f"Ceiling: {f'{ceiling_m:g} m' if ceiling_m else 'out of reach'}", "", ceiling_m=higher_m),
        setting("Footwork: blink", "The game moves you to the ball", blink=False)
        if settings.blink
        else setting("Footwork: your own", "The view moves only when you say", blink=True),
    ]
    if tracker and tracker.arm:
        entries.append(Entry("Align the tracker", "Again, if the transmitter has moved", stage.align))
    return [
        *entries,
        Entry("Leave the headset", "Carry on in the window", stage.take_off_headset),
        BACK_ENTRY,
    ]


def _describe_area(visor: Visor) -> str:
    corners = visor.play_area.corners
    if not corners:
        return "Standing in place"
    whose = "Yours" if visor.settings.corners else "The headset's"
    return f"{whose}: {math.dist(*corners[:2]):.1f} by {math.dist(*corners[1:3]):.1f} m"


def _choose_area(stage: Stage, visor: Visor) -> None:
    def use(find: Callable[[], Corners]) -> None:
        stage.session.set_headset(corners=find())

    def square(side_m: float) -> Corners:
        return rectangle(visor.head, side_m, side_m)

    entries = [
        Entry("Mark its corners", "Walk round it", partial(use, partial(_mark_corners, stage, visor))),
        *(
            Entry(f"{side_m:g} m square", "About you, as you face now", partial(use, partial(square, side_m)))
            for side_m in SQUARES_M
        ),
        Entry(
            "The headset's own" if visor.headset.play_area_m else "Stand in place", "", partial(use, tuple)
        ),
        BACK_ENTRY,
    ]
    stage.choose("Play area", _describe_area(visor), lambda: entries)


def _mark_corners(stage: Stage, visor: Visor) -> Corners:
    screen, points = stage.screen, list[tuple[float, float]]()
    while len(points) < len(CORNER_NAMES):
        dots = [Mark("pointer", apply(visor.room_from_stage, (x, 1.0, z)), 0.03, ACCENT) for x, z in points]
        instruction, progress = MARKING.format(CORNER_NAMES[len(points)]), len(points) / len(CORNER_NAMES)
        overlay = guide_overlay(instruction, progress, screen.how_to_stop)
        screen.show(stage.backdrop(0.0)._replace(marks=dots, overlay=overlay))
        for key in (event for event in screen.events() if event.type == pygame.KEYDOWN):
            if key.key == pygame.K_ESCAPE:
                return visor.settings.corners
            grip = visor.now.controller(visor.pointing_hand).grip
            if key.key == pygame.K_SPACE and grip:
                points.append((grip.position[0], grip.position[2]))
    return marked(points)
