"""`site control` on the command line."""

import json
from collections.abc import Sequence
from contextlib import closing

import msgspec

from app.commands.site import VERBS
from app.site.controller import Controller
from app.site.file import Site, folded
from app.site.listing import columns, spelt
from app.site.power import Mains
from engine.errors import UserError
from ui.control.messages import AnyOrder, Do, Look, Pause, Power, Progress, Status
from ui.panel.messages import Set


def obey(site: Site, words: Sequence[str], as_json: bool) -> None:
    """Prints how things stand afterwards, even if some part failed."""
    verb, rest, mains = words[0].lower(), list(words[1:]), Mains(site)
    if verb in ("on", "off"):
        try:
            return mains.switch(rest, verb == "on")
        finally:
            _report({}, {name: power for name, power in mains.powers.items() if power != Power()}, as_json)
    with closing(Controller(site)) as controller:

        def order(what: AnyOrder) -> Progress:
            controller.look()
            return controller.order(what)

        match verb, rest:
            case "status", []:
                controller.look()
                mains.look()
                return _report(controller.statuses, mains.powers, as_json)
            case "start", []:
                names = ", ".join(each.name for each in site.applications)
                raise UserError(f"start needs an application's name; {site.path} lists {names or 'none'}")
            case "start", _:
                try:
                    controller.start(" ".join(rest))
                    return controller.await_start(" ".join(rest))
                finally:
                    _report(controller.statuses, {}, as_json)
            case "show", [] | [_]:
                return _show(order(Look()), rest, as_json)
            case "stop", []:
                controller.stop()
            case "pause" | "resume", []:
                order(Pause(verb == "pause"))
            case "do", [_, *_]:
                order(Do(" ".join(rest)))
            case "set", [thing, key, value]:
                order(Set(_offered(order(Look()), thing) or thing, key.lower(), _value(value)))
            case _:
                raise UserError(f'site control cannot "{" ".join(words)}"; give {VERBS}')
        return _report(controller.statuses, {}, as_json)


def _offered(progress: Progress, typed: str) -> str | None:
    """The thing of that name, in any letter case."""
    alike = (name for name in progress.sheets if folded(name) == folded(typed))
    return typed if typed in progress.sheets else next(alike, None)


def _value(typed: str) -> object:
    """A list is spelt as in a file. The property's own type reads anything else."""
    try:
        return json.loads(typed) if typed.startswith("[") else typed
    except (ValueError, RecursionError):
        raise UserError(f"{typed[:60]} is not a list; spell one as [0, 1.5, 0], in quotes") from None


def _report(statuses: dict[str, Status], powers: dict[str, Power], as_json: bool) -> None:
    statuses = {name: status for name, status in statuses.items() if status.phase != "unknown"}
    if as_json:
        computers = {
            name: {
                key: getattr(status, key) for key in ("phase", "application", "trouble", "errors", "process")
            }
            | {"frames": status.progress.frames}
            for name, status in statuses.items()
        }
        print(json.dumps({"computers": computers, "power": msgspec.to_builtins(powers)}))
        return
    for title, rows in (
        ("Computers", [(name, s.phase, s.application, s.trouble) for name, s in statuses.items()]),
        ("Power", [(name, power.state, power.problem) for name, power in powers.items()]),
    ):
        print(*(f"{line}\n" for line in columns(title, rows)), sep="", end="")


def _show(progress: Progress, things: Sequence[str], as_json: bool) -> None:
    sheets = progress.sheets
    for thing in things:
        if (name := _offered(progress, thing)) is None:
            raise UserError(f'the world offers no "{thing}"; choose from {", ".join(sheets)}')
        sheets = {name: sheets[name]}
    if as_json:
        properties = {name: sheet.values for name, sheet in sheets.items()}
        print(json.dumps({"world": progress.world, "actions": progress.actions, "properties": properties}))
        return
    print(f"{progress.world}: {progress.score}. Actions: {', '.join(progress.actions)}")
    for name, sheet in sheets.items():
        rows = [(field.key, f"{spelt(sheet.values[field.key])} {field.unit}") for field in sheet.fields]
        print("\n".join(columns(name, rows)))
