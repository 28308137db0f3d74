"""Which of a tracker's sensors is worn where."""

from collections.abc import Collection, Sequence

from engine.errors import UserError
from engine.events import ROLES, Role


def parse_roles(text: str) -> tuple[Role, ...]:
    """The value of `--sensors`."""
    roles: list[Role] = []
    for word in text.lower().replace(",", " ").split():
        role = next((role for role in ROLES if role == word), None)
        if role is None:
            raise UserError(f'--sensors: there is no role "{word}"; choose from {", ".join(ROLES)}')
        if role in roles:
            raise UserError(f"--sensors: {role} is given twice; each role has one sensor")
        roles.append(role)
    if "hand" not in roles:
        raise UserError(f'--sensors is "{text}", but must include hand, which holds the racquet')
    return tuple(roles)


def assign_roles(present: Collection[str], wanted: Sequence[Role] | None) -> dict[str, Role]:
    """Sensors named by role keep it; numbered stations take the wanted roles, or the usual ones, in order."""
    stations = sorted((sensor for sensor in present if sensor.isdigit()), key=int)
    named: dict[str, Role] = {role: role for role in wanted or ROLES if role in present}
    unfilled = [role for role in wanted or ROLES if role not in named]
    roles = named | dict(zip(stations, unfilled, strict=False))
    missing = [role for role in wanted or ("hand",) if role not in roles.values()]
    if missing:
        raise UserError(
            f"there is no sensor for {', '.join(missing)}: the sensors are {', '.join(sorted(present))}; "
            "name only the roles in use with --sensors"
        )
    return roles


def with_spares(present: Collection[str], roles: dict[str, Role]) -> dict[str, Role]:
    """Also the sensors that are not in use, in the roles that are left, so that they can be swapped in."""
    left: list[Role] = [role for role in ROLES if role not in roles.values()]
    stations = sorted((sensor for sensor in present if sensor.isdigit() and sensor not in roles), key=int)
    named: dict[str, Role] = {role: role for role in left if role in present}
    return roles | named | dict(zip(stations, (role for role in left if role not in named), strict=False))


def configurations(worn: Collection[Role]) -> list[tuple[Role, ...]]:
    """The usual sets of sensors that can be made from these, fewest first."""
    usual: list[tuple[Role, ...]] = [("hand",), ("hand", "back"), ("hand", "head"), ("hand", "back", "elbow")]
    every = tuple(role for role in ROLES if role in worn)
    return list(dict.fromkeys([*(roles for roles in usual if set(roles) <= set(worn)), every]))
