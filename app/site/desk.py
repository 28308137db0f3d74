"""What stands behind the control window: it keeps looking at the site, so that the window never waits."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from app.site.controller import Controller
from app.site.file import Site
from app.site.power import Mains
from app.site.roles import duties
from engine.errors import UserError
from ui.control.plan import Device, Offer, Plan

COMPUTER_S, PROJECTOR_S = 0.3, 2.0  # between looks


def open_window(site: Site) -> None:
    try:
        import tkinter
    except ImportError as error:
        raise UserError(f"the window needs Python's Tk ({error}); install it, or give a verb") from None
    from ui.control.window import ControlWindow

    closed = threading.Event()

    def repeat(look: Callable[[], None], pause_s: float) -> None:
        look()
        while not closed.wait(pause_s):
            look()

    with closing(Controller(site)) as controller, closing(Mains(site)) as mains:
        try:
            window = ControlWindow(plan(site), controller, mains)
        except tkinter.TclError as error:
            raise UserError(
                f"cannot open the window: {error}; with no display, give a verb, such as status"
            ) from None
        looks = [(partial(controller.tend, each.name), COMPUTER_S) for each in site.computers]
        threads = [threading.Thread(target=repeat, args=look) for look in (*looks, (mains.look, PROJECTOR_S))]
        for thread in threads:
            thread.start()
        try:
            with suppress(KeyboardInterrupt):
                window.run()
        finally:
            closed.set()
            for thread in threads:
                thread.join()


def plan(site: Site) -> Plan:
    def where(configuration: str | None) -> str:
        primary, *nodes = duties(site, configuration)
        return primary.computer.name + f" and {len(nodes)} more" * bool(nodes)

    return Plan(
        site.name,
        tuple(Device(each.name, f"{each.address}:{each.port}") for each in site.computers),
        tuple(Device(each.name, "emulated" if each.emulated else each.address) for each in site.projectors),
        tuple(Device(each.name, "emulated" if each.emulated else each.on[0]) for each in site.switches),
        tuple(
            Offer(each.name, each.summary or each.world, where(each.configuration))
            for each in site.applications
        ),
    )
