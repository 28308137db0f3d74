"""Helping the player see depth, and talking a mouse player through the first rally."""

from engine.display.overlay import Mark
from engine.events import TICK_HZ
from engine.spatial.vector import Vector, clamp, distance
from games.arena import OPPONENT, PLAYER
from games.forecast import Forecast, Meeting
from games.game import Game
from games.mouse import MousePlayer
from games.referee.scoring import SEATS

GUIDED_HITS = 3  # the guide stays until a rally has been this long
GUIDED_PACE = 0.6  # of real time
WAITING_PACE = 0.12  # while the guide waits for the player to swing
WAIT_FROM_S = 0.3  # before the ball arrives
RING_M = 0.1
FULL_SIZE_M = 4.5  # further from the camera than this, a pointer's marks grow so as to look no smaller
LANDING, NOT_YET, READY, POINTER = "#ffffff", "#ff2bd6", "#10f050", "#ffe14d"


def landing_marks(game: Game, forecast: Forecast | None) -> list[Mark]:
    """Where the ball will bounce and, for a tracked player, where to meet it."""
    if forecast is None:
        return []
    point, meeting = forecast.landing(game.world.tick), forecast.best
    marks = [Mark("landing", point, 0.09, LANDING, 0.8)] if point else []
    if game.is_tracked(forecast.seat) and meeting and meeting.tick > game.world.tick:
        marks += _rings(meeting, (meeting.tick - game.world.tick) / TICK_HZ, READY, 1.0)
    return marks


def mouse_marks(mouse: MousePlayer) -> list[Mark]:
    def size(place: Vector) -> float:
        return max(distance(place, mouse.game.rules.camera) / FULL_SIZE_M, 1.0)

    pointer = mouse.pointed_at
    marks = [Mark("pointer", pointer, 0.018 * size(pointer), POINTER)] if pointer else []
    if meeting := mouse.coming():
        colour = READY if _can_swing(mouse) else NOT_YET
        marks += _rings(meeting, mouse.wait_s(meeting), colour, size(meeting.ball.pose.position))
    return marks


def mouse_hint(game: Game, mouse: MousePlayer, guided: bool) -> str:
    if not game.referee.score.in_play:
        return _between_rallies(game, "Click or press Space")
    if not guided:
        return ""
    meeting = mouse.coming()
    if meeting is None and game.rules.machine:
        return "The nearer the pointer is to the middle of the ring, the truer the shot"
    if meeting is None and game.rules.match:
        return "Point beside the ring to aim that way, or below it to hit low"
    if meeting is None:
        return "Good! Point beside the ring to aim that way" if game.referee.score.rally else ""
    if not mouse.is_on(meeting):
        return "Move the pointer onto the ring"
    if mouse.automatic:
        return "Stay there: the swing is automatic"
    return "The ring is green: click to swing!" if _can_swing(mouse) else "Wait for the ring to turn green"


def guided_pace(mouse: MousePlayer) -> float:
    """Time runs slowly, and almost stops rather than let the ball go by."""
    if mouse.game.referee.score.names:
        return 1.0  # the other player's time cannot be slowed
    meeting = mouse.coming()
    waiting = (
        meeting and mouse.wait_s(meeting) < WAIT_FROM_S and not (mouse.automatic and mouse.is_on(meeting))
    )
    return WAITING_PACE if waiting else min(GUIDED_PACE / mouse.game.world.pace, 1.0)


def tracker_hint(game: Game) -> str:
    if game.referee.score.in_play or not game.tracked:
        return ""
    return _between_rallies(game, "Swing, or press Space,")


def _between_rallies(game: Game, action: str) -> str:
    score = game.referee.score
    other = score.names[OPPONENT] if score.names else "The opponent"
    if score.winner:
        outcome = "You win!" if score.winner == SEATS[PLAYER] else f"{other} wins."
        return f"{outcome} {action} for a new match" if game.awaits_serve else outcome
    if not game.awaits_serve:
        return f"{other} serves" if score.server == SEATS[OPPONENT] else ""
    if score.balls is not None:
        return f"{score.points[0]} points. {action} to go again" if score.last else f"{action} to start"
    return f"{action} to serve"


def _rings(meeting: Meeting, wait_s: float, colour: str, size: float) -> list[Mark]:
    """One where the ball is best met, and a second that closes on it as the ball nears."""
    place = meeting.ball.pose.position
    return [
        Mark("target", place, size * RING_M, colour),
        Mark("target", place, size * (RING_M + 0.3 * wait_s), colour, clamp(1.3 - wait_s, 0.0, 0.8)),
    ]


def _can_swing(mouse: MousePlayer) -> bool:
    meeting = mouse.coming()
    return bool(meeting and mouse.is_on(meeting) and mouse.wait_s(meeting) < mouse.earliest_s)
