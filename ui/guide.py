"""What is shown while the player is led through calibration."""

from engine.display.overlay import BOTTOM, CENTRE, TOP, Box, Label, Overlay, shortened, wrapped
from ui.theme import ACCENT, INK, PANEL, QUIET_INK

WIDTH = 760
BAR_WIDTH = 420


def guide_overlay(instruction: str, progress: float, notice: str) -> Overlay:
    """The text is large, since the player stands away from the screen."""
    lines = wrapped(instruction, 26, WIDTH - 40, 3)
    height, done = 26 + 34 * len(lines), round(BAR_WIDTH * progress)
    return (
        Box(TOP.moved(0, 16 + height / 2), WIDTH, height, PANEL, 12),
        *(Label(line, TOP.moved(0, 46 + 34 * row), 26, INK) for row, line in enumerate(lines)),
        Box(BOTTOM.moved(0, -44), WIDTH, 60, PANEL, 12),
        Box(BOTTOM.moved(0, -56), BAR_WIDTH, 12, "#ffffff30", 6),
        Box(BOTTOM.moved((done - BAR_WIDTH) / 2, -56), max(done, 12), 12, ACCENT, 6),
        Label(shortened(notice, 14, WIDTH - 40), BOTTOM.moved(0, -31), 14, QUIET_INK),
    )


def banner(text: str) -> Overlay:
    return (Box(CENTRE, WIDTH, 70, PANEL, 12), Label(text, CENTRE, 26, INK))


def report_overlay(title: str, paragraphs: list[str]) -> Overlay:
    lines = [line for paragraph in paragraphs for line in wrapped(paragraph, 15, WIDTH - 60, 4)][:16]
    height = 120 + 22 * len(lines)
    top = CENTRE.moved(0, -height / 2)
    return (
        Box(CENTRE, WIDTH, height, PANEL, 14),
        Label(shortened(title, 28, WIDTH - 40), top.moved(0, 36), 28, ACCENT),
        *(
            Label(line, top.moved(30 - WIDTH / 2, 76 + 22 * row), 15, INK, align=0.0)
            for row, line in enumerate(lines)
        ),
        Label("Press any key or button", top.moved(0, height - 24), 14, QUIET_INK),
    )
