"""Choosing a tracker, and seeing to its sensors."""

from tkinter import filedialog
from typing import Any

import ttkbootstrap as ttk

from engine.events import ROLES
from tracking.devices.axes import HEMISPHERES
from tracking.devices.catalogue import DEVICES
from tracking.live.ports import serial_ports
from tracking.logs.options import AXES, UNITS_PER_METRE, UNITS_PER_SECOND
from ui.panel.figure import Figure, colour_of
from ui.panel.look import BAD, Act, button, enable, heading, put, remark, sentence
from ui.panel.messages import PLAYER, Connect, Go, Lists, Sensor, State, Use, Wear
from ui.theme import QUIET_INK

CHOICES = {
    "baud": ("9600", "38400", "115200"),
    "hemisphere": tuple(HEMISPHERES),
    "axes": AXES,
    "units": tuple(UNITS_PER_METRE),
    "time_unit": tuple(UNITS_PER_SECOND),
    "rate": ("60", "120", "240"),
}
SERIAL = ("baud", "hemisphere")
# For each kind of tracker: what its place is called, its options, and a word of advice.
KINDS = {
    "mouse": ("", (), "No hardware: point at the ring and click."),
    "auto": ("", SERIAL, "Looks for a tracker on every serial port. Options may stay empty."),
    **dict.fromkeys(sorted(DEVICES), ("Port", SERIAL, "Choose or type its port. Options may stay empty.")),
    "vrpn": ("Address", ("axes",), "NAME@HOST or NAME@HOST:PORT. Room axes have +Y up, a tracker's +Z down."),
    "log": ("File", ("units", "axes", "time_unit", "rate"), "Options are for a log that does not say."),
}


class TrackerPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._act, self._spec, self._refused = act, "", False
        heading(frame, "Tracker")
        line = ttk.Frame(frame).pack(fill="x")
        self._kind = ttk.Combobox(line, values=list(KINDS), state="readonly", width=8).pack(side="left")
        self._kind.bind("<<ComboboxSelected>>", lambda _: self._lay_out(self._kind.get(), ""))
        button(line, "Connect", self._connect, main=True).pack(side="right")
        self._place_line = ttk.Frame(line).pack(side="left", fill="x", expand=True, padx=8)
        self._options_line = ttk.Frame(frame).pack(fill="x", pady=(6, 0))
        self._place = ttk.StringVar(frame)
        self._options = {name: ttk.StringVar(frame) for name in CHOICES}
        self._advice = remark(frame).pack(anchor="w", pady=(4, 8))

        self._figure = Figure(frame)
        self._figure.canvas.pack(side="right", anchor="n")
        self._title = heading(frame, "Sensors", above=4)
        self._health = remark(frame, width=360).pack(anchor="w")
        self._grid = ttk.Frame(frame).pack(anchor="w", pady=8)
        self._find = button(frame, "Find the sensors", lambda: act(Go("find_stations"))).pack(anchor="w")
        self._rows: dict[str, SensorRow] = {}
        self._listed: object = None

    def show(self, state: State, lists: Lists) -> None:
        tracker = state.tracker
        if tracker.spec != self._spec:
            self._spec = tracker.spec
            kind, _, place = tracker.spec.partition(":")
            if not self._refused:  # a refused choice stays, to be put right
                self._lay_out(kind.lower(), place)
        damage = f". {tracker.damaged} records damaged on the line" if tracker.damaged else ""
        health = sentence(tracker.problem or tracker.title) + damage
        put(self._health, text=health, foreground=BAD if tracker.problem else QUIET_INK)
        enable(self._find, tracker.live and any(sensor.name.isdigit() for sensor in tracker.sensors))
        if (listed := (tracker.live, [sensor.name for sensor in tracker.sensors])) != self._listed:
            self._listed = listed
            self._list(tracker.sensors)
        for sensor in tracker.sensors:
            self._rows[sensor.name].show(sensor)
        self._figure.show(tracker.sensors, state.sheets[PLAYER].values["hand"] == "left")

    def _lay_out(self, kind: str, place: str) -> None:
        self._kind.set(kind)
        self._place.set(place)
        for child in (*self._place_line.winfo_children(), *self._options_line.winfo_children()):
            child.destroy()
        label, options, _ = KINDS.get(kind, KINDS["mouse"])
        if label:
            ttk.Label(self._place_line, text=label).pack(side="left", padx=(4, 8))
            if label == "Port":
                entry = ttk.Combobox(self._place_line, textvariable=self._place)
                entry.configure(postcommand=lambda: entry.configure(values=serial_ports()))
            else:
                entry = ttk.Entry(self._place_line, textvariable=self._place)
            entry.pack(side="left", fill="x", expand=True).bind("<Return>", lambda _: self._connect())
        if label == "File":
            button(self._place_line, "Browse...", self._browse).pack(side="left", padx=(8, 0))
        for name in options:
            remark(self._options_line, sentence(name.replace("_", " "))).pack(side="left", padx=(0, 6))
            box = ttk.Combobox(
                self._options_line, textvariable=self._options[name], values=("", *CHOICES[name])
            )
            box.configure(width=7)
            box.pack(side="left", padx=(0, 12))
        self._advise("")

    def _advise(self, refusal: str) -> None:
        self._refused = bool(refusal)
        advice = KINDS[self._kind.get()][2] if self._kind.get() in KINDS else ""
        put(self._advice, text=sentence(refusal) or advice, foreground=BAD if refusal else QUIET_INK)

    def _browse(self) -> None:
        self._place.set(filedialog.askopenfilename(parent=self._place_line) or self._place.get())

    def _connect(self) -> None:
        kind, place = self._kind.get(), self._place.get().strip()
        label, names, _ = KINDS.get(kind, KINDS["mouse"])
        if label and not place:
            self._advise(f"give the {label.lower()} first")
            return
        options = {name: text for name in names if (text := self._options[name].get().strip())}
        self._act(Connect(f"{kind}:{place}" if place else kind, options), self._advise)

    def _list(self, sensors: tuple[Sensor, ...]) -> None:
        for child in self._grid.winfo_children():
            child.destroy()
        numbered, measured = (
            any(s.name.isdigit() for s in sensors),
            any(s.errors is not None for s in sensors),
        )
        headings = ("Sensor", "Worn on" * numbered, "In use", "Rate" * measured, "Errors" * measured)
        for column, text in enumerate(headings if sensors else ()):
            remark(self._grid, text).grid(row=0, column=column, sticky="w", padx=(0, 14))
        self._rows = {
            sensor.name: SensorRow(self._grid, row, sensor, self._act)
            for row, sensor in enumerate(sensors, 1)
        }


class SensorRow:
    def __init__(self, grid: Any, row: int, sensor: Sensor, act: Act) -> None:
        self._sensor, self._used = sensor, ttk.BooleanVar(grid)
        self._name = ttk.Label(grid, text=f"● {sensor.name}")
        self._role = ttk.Combobox(grid, values=ROLES, state="readonly", width=7)
        self._role.bind("<<ComboboxSelected>>", lambda _: act(Wear(sensor.name, self._role.get())))
        self._switch = ttk.Checkbutton(grid, variable=self._used, bootstyle="round toggle")
        self._switch.configure(command=lambda: act(Use(self._sensor.role, self._used.get())))
        self._rate, self._errors = ttk.Label(grid, width=7), ttk.Label(grid)
        for column, widget in enumerate((self._name, self._role, self._switch, self._rate, self._errors)):
            widget.grid(row=row, column=column, sticky="w", padx=(0, 14), pady=4)
        if not sensor.name.isdigit():  # it is named after the one role that it can have
            self._role.grid_remove()

    def show(self, sensor: Sensor) -> None:
        self._sensor = sensor
        if self._role.get() != sensor.role:
            self._role.set(sensor.role)
        if self._used.get() != sensor.used:
            self._used.set(sensor.used)
        put(self._name, foreground=colour_of(sensor))
        put(self._rate, text="" if sensor.rate_hz is None else f"{sensor.rate_hz:.0f} Hz")
        put(self._errors, text="" if sensor.errors is None else str(sensor.errors))
