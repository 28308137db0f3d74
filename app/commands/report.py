from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.options import Force, Json


def report(
    file: Annotated[Path, Argument(metavar="FILE", help="A recording, of a game or of samples alone.")],
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="The page, by default named after the recording.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write statistics and plots of a recording as one page, with CSV tables beside it."""
    import msgspec

    from ui.report.files import report_paths, write_report

    out = out or Path(f"{file.stem}.html")
    summary = write_report(file, out, force)
    print(*report_paths(out), sep="\n")
    if json:
        print(msgspec.json.encode(summary).decode())
