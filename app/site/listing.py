"""What `site check` says. Unlike loading, it also reads the worlds and options of the applications."""

import json
from collections.abc import Iterator, Sequence
from contextlib import chdir
from typing import Any

import typer

from app.cli import command_line
from app.site.checks import doubts
from app.site.file import Application, Site
from app.site.overrides import changes, overridden
from app.site.roles import Duty, duties
from app.walls.projection import load_mask
from engine.errors import UserError
from engine.world.file import WorldFile
from games.file import load_game


def listing(site: Site, world: str | None = None) -> Iterator[str]:
    worlds = {each.world: _checked_application(site, each) for each in site.applications}
    for screen in site.screens:
        load_mask(site, screen)
    if world:
        worlds[world] = _checked_world(site, world)
    yield f'{site.path}: "{site.name}" is valid'
    yield from (f"Warning: {doubt}" for doubt in doubts(site))
    yield from columns(
        "Computers", [(each.name, f"{each.address}, port {each.port}") for each in site.computers]
    )
    screens = [
        (s.name, "{:.2f} x {:.2f} m".format(*s.size_m), "{} x {} pixels".format(*s.pixels), s.stereo)
        for s in site.screens
    ]
    yield from columns("Screens", screens)
    trackers = [
        (t.name, t.device, ", ".join(t.sensors or ()), "emulated" * t.emulated) for t in site.trackers
    ]
    yield from columns("Trackers", trackers)
    projectors = [(p.name, f"{p.address}, port {p.port}", "emulated" * p.emulated) for p in site.projectors]
    yield from columns("Projectors", projectors)
    switches = [
        (s.name, "emulated" if s.emulated else f"runs {spelt(s.on)} or {spelt(s.off)}") for s in site.switches
    ]
    yield from columns("Switches", switches)
    for configuration in site.configurations:
        parts = [(duty.computer.name, _part(duty)) for duty in duties(site, configuration.name)]
        yield from columns(f'Configuration "{configuration.name}"', parts)
    first = site.configurations[0].name
    applications = [
        (a.name, " ".join((a.world, *a.arguments)), f"as {a.configuration or first}")
        for a in site.applications
    ]
    yield from columns("Applications", applications)
    yield from columns("Overrides", list(_overrides(site)) or [("none",)])
    for name, file in worlds.items():
        reached = [(item, f"{key} = {spelt(value)}") for item, key, value in changes(file, site.overrides)]
        if site.overrides:
            yield from columns(f"Overridden in {name}", reached or [("nothing has those tags",)])


def columns(title: str, rows: Sequence[Sequence[str]]) -> list[str]:
    """Nothing, if there are no rows."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return [title, *lines] if rows else []


def spelt(value: Any) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)


def _part(duty: Duty) -> str:
    jobs = {
        "simulates": duty.simulates,
        f"draws {', '.join(screen.name for screen in duty.screens)}": duty.screens,
        "plays sound": duty.sound,
        f"reads {duty.tracker and duty.tracker.name}": duty.tracker,
    }
    return "; ".join(job for job, has in jobs.items() if has)


def _overrides(site: Site) -> Iterator[tuple[str, str]]:
    yield from (("setting", f"{path} = {spelt(value)}") for path, value in site.settings.items())
    for each in site.configurations:
        yield from ((f"setting in {each.name}", f"{path} = {spelt(v)}") for path, v in each.settings.items())
    for tag, values in site.overrides.items():
        yield from ((f"tag {tag}", f"{key} = {spelt(value)}") for key, value in values.items())


def _checked_application(site: Site, application: Application) -> WorldFile:
    where = f'{site.path}: application "{application.name}"'
    play = typer.main.get_command(command_line()).commands["play"]  # type: ignore[attr-defined]
    try:
        play.make_context("play", [application.world, *application.arguments], help_option_names=[])
    except typer.TyperException as error:
        raise UserError(f"{where}: arguments: {error.format_message()} (see backwall play --help)") from None
    try:
        with chdir(site.path.parent):
            return _checked_world(site, application.world)
    except UserError as error:
        raise UserError(f"{where}: world: {error}") from None


def _checked_world(site: Site, name: str) -> WorldFile:
    file = load_game(name)
    overridden(file, site.overrides, str(site.path))
    return file
