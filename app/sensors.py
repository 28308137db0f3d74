"""The tracker and its sensors, as the control panel shows and changes them."""

from app.session import Session
from app.source import Choice
from engine.errors import UserError
from engine.events import ROLES, Role
from tracking.live.address import parse_address
from tracking.live.watch import Watch
from tracking.logs.options import LogOptions
from ui.panel.messages import Connect, Sensor, Tracker

TITLES = {"mouse": "The game makes these from the mouse", "log": "Played from a log"}


def choice_for(connect: Connect, seed: int) -> Choice:
    """Refuses what is plainly wrong, while the tracker in use is still open."""
    option = connect.options.get
    try:
        baud = int(text) if (text := option("baud")) else None
        rate = float(text) if (text := option("rate")) else None
    except ValueError:
        raise UserError(f'"{text}" is not a rate; type a number, or leave it empty') from None
    log = LogOptions(option("units"), option("axes"), option("time_unit"), rate)
    choice = Choice(
        connect.tracker, seed=seed, baud=baud, hemisphere=option("hemisphere", "forward"), log=log
    )
    if choice.kind == "vrpn":
        parse_address(choice.tracker)
        if not log.axes:
            raise UserError("a VRPN server does not say which way is up; choose its axes")
    return choice


class SensorDesk:
    def __init__(self, session: Session) -> None:
        self._session = session

    def tracker(self) -> Tracker:
        source = self._session.source
        live, problem = source.live, ""
        try:
            worn, used = source.worn(), source.roles()
        except UserError as error:  # the game says so too, when it next reads the tracker
            worn, used, problem = {}, {}, str(error)
        if live is None:
            sensors = tuple(Sensor(name, role, name in used) for name, role in worn.items())
            title = TITLES.get(source.choice.kind, source.choice.tracker)
            return Tracker(source.choice.tracker, title, False, problem, 0, _in_order(sensors))
        live.watch = live.watch or Watch()
        health, measured = live.health(), []
        for name, role in worn.items():
            well = health.state == "streaming" and f"Sensor {name} " not in health.message
            watch = live.watch.sensors.get(name)
            rate_hz = watch.rate_hz() if watch and well else 0.0
            measured.append(Sensor(name, role, name in used, well, rate_hz, live.errors[name]))
        problem = problem or health.message
        return Tracker(
            source.choice.tracker, live.title, True, problem, live.damaged, _in_order(tuple(measured))
        )

    def wear(self, sensor: str, role: Role) -> None:
        source = self._session.source
        worn, used = source.worn(), source.roles()
        if sensor not in worn:
            raise UserError(f"there is no sensor {sensor}; choose from {', '.join(worn)}")
        worn = {name: worn[sensor] if place == role else place for name, place in worn.items()} | {
            sensor: role
        }
        self._session.use_roles(
            [place for name, place in worn.items() if name in used or place == "hand"], worn
        )

    def use(self, role: Role, used: bool) -> None:
        if role == "hand" and not used:
            raise UserError("the hand's sensor holds the racquet, so it is always in use")
        now = self._session.source.roles().values()
        self._session.use_roles(
            [each for each in ROLES if each == "hand" or (used if each == role else each in now)]
        )


def _in_order(sensors: tuple[Sensor, ...]) -> tuple[Sensor, ...]:
    """Stations by number, then those named by role, so that a row never moves."""
    return tuple(
        sorted(sensors, key=lambda s: (0, int(s.name)) if s.name.isdigit() else (1, ROLES.index(s.role)))
    )
