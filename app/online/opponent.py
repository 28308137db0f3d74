"""The computer as a member of the clubhouse. It is an agent like any other, made of `backwall` alone."""

import itertools
import math
import time

from backwall import Agent, Pacer, Side, UserError, computer_match, game_in, is_alone

NAME, COLOUR = "Computer", "#7a4de0"
TACT_S = 3.0  # somebody has waited this long before it joins them, and it waits as long for them
LOOK_S, FRAME_S = 0.25, 1 / 120
ASIDE = (-3.4, -0.4, -2.3)  # x, z and heading: out of the view of those who arrive, and facing them


def keep_company(invitation: str, level: int, game: str | None = None, seconds: float | None = None) -> None:
    """Play whoever is alone on a court, one after another."""
    computer_match(game or "racquetball", level).tick()  # compiling would take longer than a hub waits
    with Agent(invitation, f"{NAME}, level {level}", COLOUR) as agent:
        courts = [room for room, played in agent.courts.items() if game in (None, played)]
        if not courts:
            raise UserError(
                f"this clubhouse has no court for {game or 'a match'}; it has {', '.join(agent.rooms)}"
            )
        agent.watch(*courts)
        end_s, seeds = time.perf_counter() + (math.inf if seconds is None else seconds), itertools.count()
        while court := _find_somebody(agent, courts, end_s):
            _play(agent, court, level, next(seeds), end_s)
            agent.go()


def _find_somebody(agent: Agent, courts: list[str], end_s: float) -> str | None:
    agent.stand(*ASIDE)
    since_s: dict[str, float] = {}
    while (now_s := time.perf_counter()) < end_s:
        lonely = [court for court in courts if (room := agent.watched(court)) and is_alone(room)]
        since_s = {court: since_s.get(court, now_s) for court in lonely}
        for court in lonely:
            if agent.connected and now_s - since_s[court] > TACT_S:
                return court
        agent.wait(LOOK_S)
    return None


def _play(agent: Agent, court: str, level: int, seed: int, end_s: float) -> None:
    """Until they leave, or until a rally ends while somebody else is waiting to play them."""
    match = computer_match(game_in(agent, agent.watched(court)), level, seed)
    side, pacer = Side(agent, match, stand_in=True), Pacer(match)
    agent.go(court)
    needed_s = time.perf_counter()
    while (now_s := time.perf_counter()) < min(end_s, needed_s + TACT_S):
        if side.in_demand and not match.game.referee.score.in_play:
            break
        if side.opponent or not agent.connected:
            needed_s = now_s
        pacer.run(now_s)
        side.poll(agent.wait(FRAME_S), time.perf_counter())
    side.leave()
