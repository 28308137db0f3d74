"""What the virtual Polhemus devices share: commands in text, with numbers between commas."""

import math
from abc import abstractmethod
from collections.abc import Collection

from tracking.devices.reading import CENTIMETRE_M, INCH_M
from tracking.emulators.device import VirtualTracker

LONGEST_COMMAND = 254
MOST_ITEMS = 32


class BadCommand(Exception):
    """Its argument is one of: unknown, missing, not a number, station, range, too long."""


class VirtualPolhemus(VirtualTracker):
    items: Collection[int]  # those that a record may list

    def power_on(self) -> None:
        super().power_on()
        self.binary = False
        self.unit_m = INCH_M
        self._heard = ""

    def leave_streaming(self) -> None:
        self.unit_m = CENTIMETRE_M
        for number in self.stations:
            self.set_hemisphere(number, (0.0, 0.0, 1.0))
            self.set_boresight(number, True)
        self.stream(by_host=False)

    def hear(self, byte: int) -> None:
        self._heard += chr(byte)
        too_long = len(self._heard) > LONGEST_COMMAND
        if byte == ord("\r") or too_long or self.needs_no_return(self._heard):
            command, self._heard = self._heard.removesuffix("\r"), ""
            try:
                if too_long:
                    raise BadCommand("too long")
                self.obey(command[:1], command[1:].replace(" ", "").split(",") if command[1:] else [])
            except BadCommand as error:
                self.complain(command, error.args[0])

    @abstractmethod
    def needs_no_return(self, heard: str) -> bool: ...

    @abstractmethod
    def obey(self, letter: str, fields: list[str]) -> None: ...

    @abstractmethod
    def complain(self, command: str, problem: str) -> None: ...

    def station_in(self, fields: list[str]) -> int:
        if not fields:
            raise BadCommand("missing")
        (number,) = numbers(fields[:1])
        if number not in self.stations:
            raise BadCommand("station")
        return int(number)

    def set_items(self, number: int, fields: list[str]) -> None:
        items = numbers(fields)
        if len(items) > MOST_ITEMS or any(item not in self.items for item in items):
            raise BadCommand("range")
        self.stations[number].items = tuple(map(int, items))

    def set_hemisphere_from(self, number: int, fields: list[str]) -> None:
        if len(fields) != 3:
            raise BadCommand("missing")
        x, y, z = numbers(fields)
        self.set_hemisphere(number, (x, y, z))


def numbers(fields: list[str]) -> list[float]:
    try:
        values = [float(field or 0) for field in fields]
    except ValueError:
        raise BadCommand("not a number") from None
    if not all(map(math.isfinite, values)):
        raise BadCommand("not a number")
    return values
