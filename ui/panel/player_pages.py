"""Who plays: profiles and typed measurements, and the guided calibration."""

from typing import Any

import ttkbootstrap as ttk

from ui.panel.form import Form
from ui.panel.look import BAD, Act, button, enable, heading, put, remark, sentence
from ui.panel.messages import PLAYER, ChoosePlayer, Go, Lists, State


class PlayerPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._act, self._playing = act, ""
        self._names: tuple[str, ...] = ()
        self._form: Form | None = None
        heading(frame, "Profile")
        line = ttk.Frame(frame).pack(fill="x")
        self._profile = ttk.Combobox(line, state="readonly", width=20).pack(side="left")
        self._profile.bind("<<ComboboxSelected>>", lambda _: act(ChoosePlayer(self._profile.get())))
        button(line, "Create", self._create).pack(side="right")
        self._name = ttk.Entry(line, width=16).pack(side="right", padx=8)
        self._name.bind("<Return>", lambda _: self._create())
        ttk.Label(line, text="New profile").pack(side="right")
        self._refusal = remark(frame, foreground=BAD).pack(anchor="e", pady=2)
        heading(frame, "Measurements")
        advice = "A height alone will do. Type metres, or add cm or in. Enter saves the value in the profile."
        remark(frame, advice).pack(anchor="w", pady=(0, 4))
        self._measurements = ttk.Frame(frame).pack(anchor="w")

    def show(self, state: State, lists: Lists) -> None:
        sheet = state.sheets[PLAYER]
        self._form = self._form or Form(self._measurements, PLAYER, sheet.fields, self._act)
        if (names := lists.players or (state.player,)) != self._names:
            self._names = names
            self._profile.configure(values=names)
        if self._profile.get() != state.player:
            self._profile.set(state.player)
        if state.player != self._playing:
            self._playing = state.player
            self._form.revert()
        self._form.show(sheet)

    def _create(self) -> None:
        self._act(ChoosePlayer(self._name.get(), new=True), self._created)

    def _created(self, refusal: str) -> None:
        put(self._refusal, text=sentence(refusal))
        self._name.state(["invalid" if refusal else "!invalid"])
        if not refusal:
            self._name.delete(0, "end")


class CalibrationPage:
    def __init__(self, frame: Any, act: Act) -> None:
        self._report: tuple[str, ...] | None = None
        heading(frame, "The guide")
        about = (
            "Put the sensors on, stand at the centre and copy the figure in the game's window. It takes "
            "under half a minute, and finds your arm's lengths, your shoulder, where each sensor sits, your "
            "grip and the transmitter's place. If it fails, the profile stays as it was."
        )
        remark(frame, about).pack(anchor="w")
        line = ttk.Frame(frame).pack(fill="x", pady=10)
        self._start = button(line, "Start the guide", lambda: act(Go("calibrate")), main=True).pack(
            side="left"
        )
        self._for = remark(line, width=440).pack(side="left", padx=12)
        self._title = heading(frame, "", above=6)
        self._lines = ttk.Frame(frame).pack(fill="x")

    def show(self, state: State, lists: Lists) -> None:
        roles = ", ".join(sensor.role for sensor in state.tracker.sensors if sensor.used)
        needs = "It needs a live tracker. Choose one on the Tracker page."
        put(
            self._for,
            text=f"For {state.player}, with {roles or 'no sensor yet'}" if state.tracker.live else needs,
        )
        enable(self._start, state.tracker.live)
        if state.report != self._report:
            self._report = state.report
            self._lay_out(
                *state.report or ("No report yet", "Each value will be given with its uncertainty.")
            )

    def _lay_out(self, title: str, *lines: str) -> None:
        put(self._title, text=title)
        for child in self._lines.winfo_children():
            child.destroy()
        for row, line in enumerate(lines):
            name, _, value = line.partition(": ")
            if "+/-" in value:
                remark(self._lines, name).grid(row=row, column=0, sticky="w", padx=(0, 16), pady=1)
                ttk.Label(self._lines, text=value.replace("+/-", "±")).grid(row=row, column=1, sticky="w")
            else:
                remark(self._lines, line).grid(row=row, column=0, columnspan=2, sticky="w")
