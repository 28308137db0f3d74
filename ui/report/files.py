"""Writing a report: the page and its tables, all or none."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.files import written_whole
from ui.report.findings import Findings, Summary
from ui.report.page import page
from ui.report.samples import sample_columns
from ui.report.shots import RallyRow, Shot
from ui.report.tables import columns_of, write_arrays, write_dictionary, write_structs

TABLES = ("shots", "rallies", "samples", "columns")


def report_paths(out: Path) -> list[Path]:
    return [out, *(out.with_name(f"{out.stem}-{table}.csv") for table in TABLES)]


def write_report(recording: Path, out: Path, overwrite: bool) -> Summary:
    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--out is {out}, but a report is a page; end its name with .html")
    paths = report_paths(out)
    with ExitStack() as stack:
        html, shots, rallies, samples, dictionary = (
            stack.enter_context(written_whole(path, overwrite)) for path in paths
        )
        stack.enter_context(_within_range(recording))
        findings = Findings(recording)
        arrays = sample_columns(findings)
        html.write_text(page(findings, [path.name for path in paths[1:]]), "utf-8", errors="replace")
        write_structs(shots, Shot, findings.shots)
        write_structs(rallies, RallyRow, findings.rallies)
        write_arrays(samples, arrays)
        write_dictionary(
            dictionary, {"shots": columns_of(Shot), "rallies": columns_of(RallyRow), "samples": list(arrays)}
        )
    return findings.summary


@contextmanager
def _within_range(recording: Path) -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except ArithmeticError:
        raise UserError(
            f"{recording} is damaged: it holds numbers that no game could have; use another copy"
        ) from None
