"""Helping the player see depth, and talking a mouse player through the first rally."""

from engine.display.overlay import Mark
from engine.spatial.vector import clamp
from games.forecast import Forecast
from games.game import Game
from games.mouse import MousePlayer

GUIDED_HITS = 3  # the guide stays until a rally has been this long
GUIDED_PACE = 0.6  # of real time
WAITING_PACE = 0.12  # while the guide waits for the player to swing
WAIT_FROM_S = 0.3  # before the ball arrives
RING_M = 0.1
LANDING, NOT_YET, READY, POINTER = "#ffffff", "#ff2bd6", "#10f050", "#ffe14d"


def landing_marks(game: Game, forecast: Forecast | None) -> list[Mark]:
    point = forecast.landing(game.world.tick) if forecast else None
    return [Mark("landing", point, 0.09, LANDING, 0.8)] if point else []


def mouse_marks(mouse: MousePlayer) -> list[Mark]:
    """A ring where the ball is best met, and a second that closes on it as the ball nears."""
    marks = [Mark("pointer", mouse.pointed_at, 0.018, POINTER)] if mouse.pointed_at else []
    if meeting := mouse.coming():
        place, wait_s = meeting.ball.pose.position, mouse.wait_s(meeting)
        colour = READY if _can_swing(mouse) else NOT_YET
        marks.append(Mark("target", place, RING_M, colour))
        marks.append(Mark("target", place, RING_M + 0.3 * wait_s, colour, clamp(1.3 - wait_s, 0.0, 0.8)))
    return marks


def mouse_hint(game: Game, mouse: MousePlayer, guided: bool) -> str:
    if not game.referee.score.in_play:
        return "Click or press Space to serve"
    if not guided:
        return ""
    meeting = mouse.coming()
    if meeting is None:
        return "Good! Point beside the ring to aim that way" if game.referee.score.rally else ""
    if not mouse.is_on(meeting):
        return "Move the pointer onto the ring"
    if mouse.automatic:
        return "Stay there: the swing is automatic"
    return "The ring is green: click to swing!" if _can_swing(mouse) else "Wait for the ring to turn green"


def guided_pace(mouse: MousePlayer) -> float:
    """Time runs slowly, and almost stops rather than let the ball go by."""
    meeting = mouse.coming()
    waiting = (
        meeting and mouse.wait_s(meeting) < WAIT_FROM_S and not (mouse.automatic and mouse.is_on(meeting))
    )
    return WAITING_PACE if waiting else GUIDED_PACE


def tracker_hint(game: Game) -> str:
    if game.referee.score.in_play or not game.tracked:
        return ""
    return "Swing, or press Space, to serve"


def _can_swing(mouse: MousePlayer) -> bool:
    meeting = mouse.coming()
    return bool(meeting and mouse.is_on(meeting) and mouse.wait_s(meeting) < mouse.earliest_s)
