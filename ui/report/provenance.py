"""How a recording was made, and what was changed while it ran."""

import importlib.metadata
import json
from typing import Any

from engine.events import TICK_HZ, PlaceTracker, SetProperty, UsePlayer
from ui.report.findings import Findings

WITHOUT_HEMISPHERE = ("mouse", "log", "vrpn", "openxr")
MOST_ROWS = 40  # of a table that could be any length
LABELS = {
    "seed": "Seed",
    "tracker": "Tracker",
    "tracker_settings": "Device settings",
    "baud": "Baud rate asked for",
    "hemisphere": "Hemisphere",
    "autoplay": "Played by the computer, at level",
    "refresh_hz": "Display's rate, Hz",
    "player": "Calibration",
    "study": "Study",
}


def provenance(findings: Findings) -> list[tuple[str, str]]:
    """Labels and their text."""
    header, facts, rate_hz = findings.header, dict(findings.facts), findings.summary.rate_hz
    if facts.get("tracker") in WITHOUT_HEMISPHERE:
        facts.pop("hemisphere", None)
    if facts.get("autoplay"):
        facts.pop("tracker", None)
    rows = [
        ("Started" if findings.opening else "Converted", header.started_utc),
        ("Recorded by", f"Backwall {header.program_version}, in format {header.format_version}"),
        ("Reported by", f"Backwall {importlib.metadata.version('backwall')}"),
        ("Achieved rate of the hand, Hz", f"{rate_hz:.1f}" if rate_hz else "unknown"),
        *((label, _spelt(facts[key])) for key, label in LABELS.items() if facts.get(key) is not None),
    ]
    if rules := facts.get("world", {}).get("game"):
        rows.append(("Rules", _spelt(rules)))
    changes = [
        (f"From {findings.history.time_s[tick] - 1 / TICK_HZ:z.2f} s", text)
        for tick, edit in findings.history.edits
        if (text := _change(edit))
    ]
    if len(changes) > MOST_ROWS:
        changes[MOST_ROWS:] = [("Later", f"{len(changes) - MOST_ROWS} more changes")]
    return rows + changes


def _change(edit: object) -> str:
    match edit:
        case SetProperty():
            return f"{edit.name}.{edit.key} = {_spelt(edit.value)}"
        case UsePlayer():
            return f"calibration: {_spelt(edit.player)}"
        case PlaceTracker():
            return f"the transmitter's pose: {_spelt(edit.room_from_tracker)}"
    return ""


def _spelt(value: Any, path: str = "") -> str:
    """A table's keys are joined by dots, as they could be in a file."""
    if isinstance(value, dict):
        parts = (_spelt(item, f"{path}.{key}".lstrip(".")) for key, item in value.items() if item is not None)
        return "; ".join(part for part in parts if part)
    text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
    return f"{path} = {text}" if path else text
