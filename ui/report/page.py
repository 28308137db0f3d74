"""The report's one page. It has no scripts and fetches nothing."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from engine.events import TICK_HZ
from engine.snapshot import Floats
from ui.report import charts, maps
from ui.report.findings import Findings
from ui.report.joints import ANGLES
from ui.report.markup import Markup, tag
from ui.report.provenance import provenance
from ui.report.quality import LATE, median

Parts = Iterator[Markup]

HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)
SWING_TICKS = np.arange(-TICK_HZ // 2, TICK_HZ // 4 + 1)  # about the hit
KMH_PER_MPS = 3.6


def page(findings: Findings, tables: Sequence[str]) -> str:
    """`tables` are the names of the files beside it."""
    name = findings.facts.get("player_name")
    title = f"{name} · {findings.title}" if name else findings.title
    started = findings.header.started_utc[:16].replace("T", " ")
    subtitle = f"{started} UTC · {_duration(findings.summary.seconds or 0)} · {findings.path.name}"
    subtitle += " · played by the computer" if findings.facts.get("autoplay") else ""
    sections = {
        "Shots": _shots(findings),
        "Speed": _speeds(findings),
        "Rallies": _rallies(findings),
        "The arm": _arm(findings),
        "Tracking": _tracking(findings),
        "Frames": _frames(findings),
        "How it was made": _provenance(findings, tables),
    }
    filled = {heading: cards for heading, parts in sections.items() if (cards := list(parts))}
    style = Markup(Path(__file__).with_name("page.css").read_text("utf-8"))
    return "<!doctype html>" + tag(
        "html",
        tag("head", Markup(HEAD), tag("title", title), tag("style", style)),
        tag(
            "body",
            tag(
                "header",
                tag("p", "Backwall"),
                tag("h1", title),
                tag("p", subtitle),
                tag("dl", _tiles(findings)),
            ),
            tag(
                "main", (tag("section", tag("h2", text), tag("div", cards)) for text, cards in filled.items())
            ),
        ),
        lang="en",
    )


def _tiles(findings: Findings) -> Parts:
    summary, shots = findings.summary, findings.own_shots
    tiles = {"hits": str(summary.hits), "best rally": str(summary.best_rally)} if findings.opening else {}
    if summary.rallies_won or summary.rallies_lost:
        score = findings.history.scores[-1][1]
        tiles |= {"games": "{}-{}".format(*score.games), "points": "{}-{}".format(*score.points)}
        tiles["rallies won"] = f"{summary.rallies_won} of {summary.rallies}"
    if speeds := [shot.ball_speed_mps for shot in shots if math.isfinite(shot.ball_speed_mps)]:
        tiles["fastest shot"] = f"{max(speeds) * KMH_PER_MPS:.0f} km/h"
    if shots:
        tiles["fastest swing"] = f"{max(shot.racquet_speed_mps for shot in shots) * KMH_PER_MPS:.0f} km/h"
        tiles["off centre, on average"] = f"{_number(summary.off_centre_m, 100)} cm"
    if not shots:
        tiles |= {"samples": f"{len(findings.history.samples):,}", "sensors": str(len(findings.tracks))}
    return (tag("div", tag("dt", label), tag("dd", value)) for label, value in tiles.items())


def _shots(findings: Findings) -> Parts:
    opening, shots, own = findings.opening, findings.shots, findings.own_shots
    if not opening or not shots:
        return
    hitters = _legend(shot.by for shot in shots)
    note = "A ring is where a shot was hit, and a dot where it first bounced. The front wall is at the top."
    yield _card("On the court", maps.floor_map(opening, shots), hitters, note=note)
    if any(math.isfinite(shot.wall_x) for shot in shots):
        yield _card("On the front wall", maps.wall_map(opening, findings.cast.wall, shots), hitters)
    if own:
        faces = _legend(shot.face for shot in own)
        yield _card("On the strings", maps.strings_map(_head_radius_m(findings), own), faces)


def _head_radius_m(findings: Findings) -> float:
    """The largest that the player's racquet ever had."""
    name = next(iter(findings.cast.racquets))
    scenes = (scene.things for _, scene in findings.history.scenes)
    return max(thing.size[0] for things in scenes for thing in things if thing.name == name) / 2


def _speeds(findings: Findings) -> Parts:
    shots, end_s = findings.shots, findings.summary.seconds or 0
    if not shots:
        return
    hitters = _legend(shot.by for shot in shots)
    ball = [(shot.time_s, shot.ball_speed_mps, shot.by) for shot in shots]
    racquet = [(shot.time_s, shot.racquet_speed_mps, shot.by) for shot in shots]
    note = "As it was seen: a game at an easy pace slows the ball."
    yield _card("The ball, as it left the strings", charts.dots(ball, end_s, "m/s"), hitters, note=note)
    yield _card("The racquet, as it met the ball", charts.dots(racquet, end_s, "m/s"), hitters)
    if findings.own_shots:
        positions = findings.history.poses[next(iter(findings.cast.racquets))][:, :3]
        speeds = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1) * TICK_HZ
        note = "The median of the player's swings, and the middle half of them."
        yield _card("The racquet, through the swing", _through_the_swing(findings, speeds, "m/s"), note=note)


def _rallies(findings: Findings) -> Parts:
    rallies = findings.rallies
    if not rallies:
        return
    kinds = [rally.winner if rally.winner in ("player", "opponent") else "nobody" for rally in rallies]
    lengths = [(rally.hits, kind) for rally, kind in zip(rallies, kinds, strict=True)]
    winners = _legend(kinds, "won by ") if set(kinds) != {"nobody"} else Markup()
    yield _card("One by one", charts.bars(lengths, "rally", "hits"), winners)
    hits = [rally.hits for rally in rallies]
    yield _card("By length", charts.histogram(hits, "hits", "rallies"))
    reasons = Counter(rally.reason for rally in rallies).most_common(8)
    yield _card("Why they ended", _table(("Reason", "Rallies"), ((why, str(n)) for why, n in reasons)))


def _arm(findings: Findings) -> Parts:
    for name, angles in findings.angles_deg.items() if findings.opening else ():
        known = angles[np.isfinite(angles)]
        if not known.size:
            return
        share = findings.measured(*ANGLES[name].needs).sum() / known.size
        source = {0: "Inferred", 1: "Measured"}.get(share, f"Measured {share:.1%} of the time, else inferred")
        low, high = np.percentile(known, (2.5, 97.5))
        chart = (
            _through_the_swing(findings, angles, "degrees")
            if findings.own_shots
            else charts.timeline(findings.history.time_s, angles, "degrees")
        )
        note = f"{source}. {ANGLES[name].meaning}. From {low:z.0f}° to {high:z.0f}° for 95% of the game."
        yield _card(name.replace("_", " ").capitalize(), chart, note=note)


def _through_the_swing(findings: Findings, values: Floats, label: str) -> Markup:
    """Of the face that was used most, since forehands and backhands have no mean worth seeing."""
    face = statistics.mode(shot.face for shot in findings.own_shots)
    hits = np.searchsorted(findings.history.time_s, [s.time_s for s in findings.own_shots if s.face == face])
    swings = values[np.clip(hits[:, None] + SWING_TICKS, 0, len(values) - 1)]
    known = np.isfinite(swings).any(axis=0)
    spread = np.nanpercentile(swings[:, known], (25, 50, 75), axis=0).reshape(3, -1)
    times_s = SWING_TICKS / TICK_HZ
    return charts.band(
        charts.Axis.over(f"seconds from a {face} hit", times_s, snug=True), times_s[known], spread, label
    )


def _tracking(findings: Findings) -> Parts:
    samples = findings.history.samples
    headings = (
        "Role",
        "Sensor",
        "Samples",
        "Rate, Hz",
        "Dropouts",
        "Longest gap, ms",
        "Noise, mm",
        "Lag, ms",
    )
    rows = [
        (
            role,
            ", ".join(track.sensors),
            f"{len(track.rows):,}",
            _number(track.rate_hz),
            str(track.losses),
            _number(track.longest_gap_s, 1000),
            _number(track.noise_m(samples), 1000, 2),
            _number(track.lag_s(samples), 1000),
        )
        for role, track in findings.tracks.items()
    ]
    note = (
        "The rate is the one achieved. A dropout is a silence of over 0.1 s. Noise is on each axis, and is "
        "overstated at low rates by the movement itself. Lag is from measuring to arriving."
    )
    if rows:
        yield _card("Sensors", _table(headings, rows), note=note, wide=True)
    if (hand := findings.tracks.get("hand")) and len(hand.time_s) > 1:
        start_s = 0 if findings.opening else hand.time_s.min()
        chart = charts.timeline(hand.time_s[1:] - start_s, np.diff(hand.time_s) * 1000, "ms", 0)
        yield _card("Between samples of the hand", chart, note="The median, and the extremes.")


def _frames(findings: Findings) -> Parts:
    frames = findings.frames
    if not len(frames.time_s):
        return
    durations_ms = frames.duration_s * 1000
    headings = ("Frames", "Period, ms", "Median, ms", "99th percentile, ms", "Longest, ms", "Late")
    figures = (
        frames.period_s * 1000,
        median(durations_ms),
        np.percentile(durations_ms, 99),
        durations_ms.max(),
    )
    row = (f"{len(durations_ms):,}", *map(_number, figures), f"{frames.late:,}")
    note = f"A late frame took over {LATE} periods of the display."
    yield _card("Timing", _table(headings, [row]), note=note, wide=True)
    chart = charts.timeline(frames.time_s, durations_ms, "ms", 0)
    yield _card("Between frames", chart, note="The median, and the extremes.")


def _provenance(findings: Findings, tables: Sequence[str]) -> Parts:
    listed = tag(
        "table", (tag("tr", tag("th", label), tag("td", text)) for label, text in provenance(findings))
    )
    yield _card("The recording", tag("div", listed, class_="facts"), wide=True)
    note = "They lie beside this page. The last one says what each column means."
    yield _card("Tables", tag("ul", (tag("li", name) for name in tables)), note=note)


def _card(heading: str, *content: Markup, note: str = "", wide: bool = False) -> Markup:
    notes = [tag("p", note)] if note else []
    return tag("figure", tag("figcaption", heading), content, notes, class_="wide" if wide else "")


def _legend(kinds: Iterable[str], prefix: str = "") -> Markup:
    counts = Counter(kinds).items()
    return tag("p", (tag("span", tag("i", class_=kind), f"{prefix}{kind}: {n}") for kind, n in counts))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    lines = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag(
        "div", tag("table", tag("tr", (tag("th", text) for text in headings)), lines), class_="figures"
    )


def _number(value: float | None, factor: float = 1, decimals: int = 1) -> str:
    return f"{value * factor:z.{decimals}f}" if value is not None and math.isfinite(value) else "unknown"


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"
