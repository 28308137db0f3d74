"""What a log's columns hold, going by their names."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.events import ROLES
from tracking.table import MAX_STATION, SENSOR_CODES

POSITION = ("x", "y", "z")
QUATERNION = ("qx", "qy", "qz", "qw")
EULER = ("azimuth", "elevation", "roll")
MATRIX = tuple(f"r{row}{column}" for row in "123" for column in "123")
ORIENTATIONS = (QUATERNION, MATRIX, EULER)  # where a log has several, the first is read
SHARED = ("time", "frame", "sensor", "buttons")  # one such column may serve all the sensors of a row

MATRIX_4X4 = "r11,r12,r13,x,r21,r22,r23,y,r31,r32,r33,z,-,-,-,-"
SKIPPED = ("-", "_", "", "skip", "ignore", "index", "quality")

UNIT_SPELLINGS = {
    "m": r"m|met(re|er)s?",
    "cm": r"cm|centimet(re|er)s?",
    "mm": r"mm|millimet(re|er)s?",
    "in": r'in|inch(es)?|"',
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis(econds?)?",
    "us": r"[uµμ]s|usecs?|micros(econds?)?",
    "ns": r"ns|nsecs?|nanos(econds?)?",
    "deg": r"°|degs?|degrees?",
    "rad": r"rads?|radians?",
}
SPELLINGS = {  # of a name's words run together, once its sensor and its unit are taken out
    "time": r"t|(date|host|elapsed|unix)?time(stamp)?|stamp|elapsed",
    "frame": r"frame(no|num|number|count|id|index)?",
    "sensor": r"(sensor|station|receiver|bird)(no|num|number|id|name)?|role",
    "id": r"id",  # the sensor, unless another column is
    "buttons": r"buttons?",
    "azimuth": r"(euler|angle)?(a|az|azim?|azimuth|yaw)",
    "elevation": r"(euler|angle)?(e|el|elev?|elevation|pitch)",
    "roll": r"(euler|angle)?(r|ro|rol|roll)",
}
OF_POSITION = r"p|pos|position|loc|location|t|trans|translation"
OF_QUATERNION = r"q|quat|quaternion"
OF_ORIENTATION = r"r|rot|rotation|o|ori|orientation"  # of a quaternion only if there is a w among them
OF_SENSOR = r"s|sensor|station|receiver|bird"


class Column(NamedTuple):
    place: int  # in the row, from 0
    name: str  # as written
    unit: str | None


class Meaning(NamedTuple):
    field: str | None
    sensor: str | None
    unit: str | None


UNUSED = Meaning(None, None, None)
Fields = dict[str, Column]  # the columns of one sensor, by what they hold
Layout = dict[str | None, Fields]  # by sensor: None where the names give none


def unit_named(text: str) -> str | None:
    bare = text.strip(" ()[]").lower()
    return next((unit for unit, spelling in UNIT_SPELLINGS.items() if re.fullmatch(spelling, bare)), None)


def sensor_named(text: str) -> str | None:
    """A role or a station number, from `Hand`, `02`, `2.0` or `Sensor 2`."""
    bare = text.strip().lower()
    station = re.fullmatch(rf"(?:{OF_SENSOR})?[ _#]*(\d{{1,9}})(?:[.,]0*|:)?", bare)
    sensor = str(int(station[1])) if station else bare
    return sensor if sensor in SENSOR_CODES else None


def split_option(columns: str) -> list[str]:
    """The names in `--columns`."""
    names = [name.strip() for name in columns.split("," if "," in columns else None)]
    return [
        part for name in names for part in (MATRIX_4X4.split(",") if name.lower() == "matrix" else [name])
    ]


def is_header(names: Sequence[str]) -> bool:
    return len({_meaning(name).field for name in names} - {None}) >= len(POSITION)


def layout_of(names: Sequence[str]) -> Layout:
    """Raises ValueError where the names leave any doubt."""
    named: Layout = {}
    for index, (name, (field, sensor, unit)) in enumerate(zip(names, _meanings(names), strict=True)):
        if field is not None:
            _place(named.setdefault(sensor, {}), field, Column(index, name, unit))
    for fields in named.values():
        if column := fields.pop("id", None):
            fields.setdefault("sensor", column)
    shared = {field: column for field, column in named.get(None, {}).items() if field in SHARED}
    layout = {
        sensor: {**shared, **_resolved(fields)}
        for sensor, fields in sorted(named.items(), key=lambda item: SENSOR_CODES[item[0] or "0"])
        if any(field not in SHARED for field in fields)
    }
    if not layout:
        raise ValueError("no columns are called x, y and z")
    if len(layout) > 1:  # then a column of sensors, shared by all, cannot be what tells them apart
        for sensor, fields in layout.items():
            if sensor is None:
                raise ValueError(f"nothing says which sensor {fields['x'].name!r} belongs to")
            if "sensor" not in named[sensor]:
                fields.pop("sensor", None)
    return layout


def _place(fields: Fields, field: str, column: Column) -> None:
    if field in fields:
        raise ValueError(
            f"the columns {fields[field].name!r} and {column.name!r} seem to hold the same thing"
        )
    fields[field] = column


def _meanings(names: Sequence[str]) -> list[Meaning]:
    """What a name means may depend on the others. In a wide row, only some of them may name a sensor."""
    meanings = [_meaning(name) for name in names]
    sensors = {sensor for field, sensor, _ in meanings if field in ("x", "px")}
    if len(sensors) > 1 or None not in sensors:  # then q1 and q2 are no quaternion's, but sensors' qualities
        meanings = [UNUSED if not m.sensor and re.fullmatch(r"q\d", m.field or "") else m for m in meanings]
    if None in sensors and "2" in sensors and "1" not in sensors:  # x y z x2 y2 z2
        return [m if m.sensor or m.field in SHARED else m._replace(sensor="1") for m in meanings]

    counts = Counter(field for field, _, _ in meanings if field)
    own = {field for field in counts if counts[field] > 1 or field not in SHARED}
    repeats = {counts[field] for field in own}
    # The same names again for each sensor. But a second x y z alone could be angles.
    if (
        sensors == {None}
        and len(repeats) == 1
        and 1 < min(repeats) <= MAX_STATION
        and len(own) > len(POSITION)
    ):
        seen: Counter[str | None] = Counter()
        for index, meaning in enumerate(meanings):
            if meaning.field in own:
                seen[meaning.field] += 1
                meanings[index] = meaning._replace(sensor=str(seen[meaning.field]))
    return meanings


def _meaning(name: str) -> Meaning:
    """A name's field, sensor and unit. Fields that depend on the other columns are left for `_resolved`."""
    bracket = re.search(r"[(\[]([^()\[\]]*[^\d()\[\]])[)\]]\s*$", name[:80])
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[: bracket.start() if bracket else 80]).lower()
    words = re.findall(r"(?<![a-z])[rm][0-4]{2}|(?<![a-z])q[0-4](?!\d|_?[xyzw]\b)|[^\W\d_]+|\d+", text)
    unit = (unit_named(bracket[1]) or bracket[1]) if bracket else None
    sensor = None
    for index, word in enumerate(words):
        if (word in ROLES or word.isdecimal()) and len(words) > 1:
            sensor, before = sensor_named(word), words[:index]
            prefixed = len(words) > 2 and before and re.fullmatch(OF_SENSOR, before[-1])
            words = [*(before[:-1] if prefixed else before), *words[index + 1 :]] if sensor else []
            break
    if words and (suffix := unit_named(words[-1])):
        is_time = suffix.endswith("s") and words != ["s"]  # `millis` is a time, but `s` may be a sensor
        unit, words = suffix, words[:-1] or (["time"] if is_time else [])
    return Meaning(_field("".join(words)), sensor, unit)


def _field(word: str) -> str | None:
    for field, spelling in SPELLINGS.items():
        if re.fullmatch(spelling, word):
            return field
    for kind, spelling in (("p", OF_POSITION), ("q", OF_QUATERNION), ("o", OF_ORIENTATION), ("", "")):
        if axis := re.fullmatch(rf"(?:pose|transform)?(?:{spelling})([xyzw])|([xyzw])(?:{spelling})", word):
            return kind + (axis[1] or axis[2])
    return word.replace("m", "r") if re.fullmatch(r"q[0-4]|[rm][0-4]{2}", word) else None


def _resolved(named: Fields) -> Fields:
    """One sensor's position, its best orientation and its shared fields, under this module's names."""
    renamed = {"px": "x", "py": "y", "pz": "z", "w": "qw"}
    if "w" in named and "px" in named and "qx" not in named:
        renamed |= {axis: f"q{axis}" for axis in "xyz"}
    if "ow" in named:
        renamed |= {f"o{axis}": f"q{axis}" for axis in "xyzw"}
    if "q0" in named:
        renamed |= {f"q{number}": f"q{axis}" for number, axis in enumerate("wxyz")}
    elif "q4" in named:
        raise ValueError("q1 to q4 do not say whether the first or the last is qw")
    first = 0 if "r00" in named else 1
    for row, axis in enumerate(POSITION):
        renamed |= {f"r{row + first}{column + first}": f"r{row + 1}{column + 1}" for column in range(3)}
        renamed |= {f"r{row + first}{3 + first}": axis, f"r{3 + first}{row + first}": ""}
    renamed[f"r{3 + first}{3 + first}"] = ""
    fields: Fields = {}
    for field, column in named.items():
        if meaning := renamed.get(field, field):
            _place(fields, meaning, column)
    wanted = [POSITION, *[parts for parts in ORIENTATIONS if fields.keys() & set(parts)][:1]]
    for parts in wanted:
        if missing := [part for part in parts if part not in fields]:
            beside = next((fields[part] for part in parts if part in fields), next(iter(named.values())))
            raise ValueError(f"there is no column for {', '.join(missing)} to go with {beside.name!r}")
    return {field: fields[field] for parts in (*wanted, SHARED) for field in parts if field in fields}
