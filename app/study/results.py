"""A study's folder. Each row is worked out from its trial's recording, so one can be made after a crash."""

import itertools
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from app.study.order import Trial, williams_square
from app.study.protocol import Protocol
from engine.errors import UserError
from engine.events import Resume, Serve
from engine.files import FileInUse, read_json, written_whole
from engine.properties import as_tables
from ui.report.findings import Findings, Summary
from ui.report.tables import columns_of, means, write_dictionary, write_rows

PROGRESS = "progress.json"
LONGEST_ID = 100
FINISHED, PAUSED, CAMERA_MOVED = "finished", "paused", "camera_moved"  # facts in a trial's recording


class Attempt(msgspec.Struct, frozen=True):
    participant: Annotated[str, means("as given; an apostrophe goes before =, +, - or @")]
    order: Annotated[int, means("which of the counterbalanced orders they had")]
    trial: Annotated[int, means("counted from 1, practice included")]
    attempt: Annotated[int, means("more than 1 if the trial was interrupted before")]
    block: Annotated[int, means("counted from 1; 0 is practice")]
    condition: Annotated[str, means("its name, or practice")]
    seed: Annotated[int, means("that the trial was played with")]
    recording: Annotated[str, means("its path in the study's folder")]
    status: Annotated[str, means("complete, or interrupted")] = "interrupted"
    flags: Annotated[str, means("any of dropout, fallback, late-frame, pause and edit; empty if clean")] = ""
    tracker: Annotated[str, means("its kind; mouse in a dry run")] = ""
    sensors: Annotated[str, means("the roles in use")] = ""
    started_utc: Annotated[str, means("when its recording began")] = ""


class Progress(msgspec.Struct, kw_only=True):
    """One participant's."""

    version: Literal[1] = 1
    participant: str
    order: int
    dry_run: bool
    protocol: dict[str, Any]
    world: str = ""  # the digest of the protocol's world file, if it has one
    rows: list[tuple[Attempt, Summary]] = []


class Results:
    def __init__(
        self,
        folder: Path,
        protocol: Protocol,
        participant: str,
        order: int | None,
        dry_run: bool,
        world: str = "",
    ) -> None:
        """Finds the participant, or gives a new one the order that the fewest have had. Writes nothing."""
        participant = participant.strip()
        if not (participant.isprintable() and 0 < len(participant) <= LONGEST_ID):
            raise UserError(f"--participant must be one line of 1 to {LONGEST_ID} characters")
        orders = range(1, len(williams_square(len(protocol.conditions))) + 1)
        if order is not None and order not in orders:
            raise UserError(f"--order is {order}, but this protocol has orders 1 to {len(orders)}")
        self.folder, self.table = folder, folder / "trials.csv"
        everyone = self._everyone()
        had = Counter(progress.order for progress in everyone.values())
        self.progress = Progress(
            participant=participant,
            order=order or min(orders, key=lambda each: had[each]),
            dry_run=dry_run,
            protocol=as_tables(protocol),
            world=world,
        )
        for progress in everyone.values():
            self._check_same(progress)
        known = [path for path, its in everyone.items() if its.participant.lower() == participant.lower()]
        self._own = known[0] if known else self._new_folder(participant)
        self.progress = everyone.get(self._own, self.progress)
        if order not in (None, self.progress.order):
            raise UserError(f"{participant} began with order {self.progress.order}; drop --order")

    def is_done(self, trial: Trial) -> bool:
        return any(attempt.status == "complete" for attempt in self._attempts(trial))

    def next_recording(self, trial: Trial) -> Path:
        again = len(self._attempts(trial))
        return self._own / f"trial-{trial.number:03}{f'-attempt-{again + 1}' if again else ''}.mcap"

    def take_in(self, trial: Trial) -> Attempt | None:
        """Add a row, if the trial has a recording that has none: just played, or left by a crash."""
        path, progress = self.next_recording(trial), self.progress
        if not path.is_file():
            return None
        attempt = Attempt(
            progress.participant,
            progress.order,
            trial.number,
            len(self._attempts(trial)) + 1,
            trial.block,
            trial.setting.name,
            trial.seed,
            path.relative_to(self.folder).as_posix(),
        )
        summary = Summary()
        with suppress(UserError):  # it was torn before its first tick
            findings = Findings(path)
            attempt, summary = _judged(attempt, findings), findings.summary
        progress.rows.append((attempt, summary))
        self.save()
        return attempt

    def save(self) -> None:
        self._own.mkdir(parents=True, exist_ok=True)
        with written_whole(self._own / PROGRESS, overwrite=True) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.progress)))
        columns, flat = columns_of(Attempt) + columns_of(Summary), msgspec.structs.astuple
        rows = (
            flat(row[0]) + flat(row[1]) for progress in self._everyone().values() for row in progress.rows
        )
        try:
            with written_whole(self.table, overwrite=True) as draft:
                write_rows(draft, [column.name for column in columns], rows)
            with written_whole(self.folder / "columns.csv", overwrite=True) as draft:
                write_dictionary(draft, {"trials": columns})
        except FileInUse as error:  # a look at the table in a spreadsheet must not end the session
            print(
                f"backwall: {error}. The next trial, or the same command, brings it up to date",
                file=sys.stderr,
            )

    def _attempts(self, trial: Trial) -> list[Attempt]:
        return [attempt for attempt, _ in self.progress.rows if attempt.trial == trial.number]

    def _everyone(self) -> dict[Path, Progress]:
        everyone = {
            path.parent: read_json(path, Progress, "restore it, or move its folder")
            for path in sorted(self.folder.glob(f"*/{PROGRESS}"))
        }
        taken = [path for path in (self.table, self.folder / "columns.csv") if path.exists()]
        if taken and not everyone:
            raise UserError(f"{taken[0]} belongs to no participant there; move it, or choose another --out")
        return everyone

    def _new_folder(self, participant: str) -> Path:
        """Numbered, so that any name makes one that is safe and its own."""
        name = "-".join(re.findall(r"[A-Za-z0-9]+", participant))[:40] or "participant"
        taken = {path.name.partition("-")[0] for path in self.folder.glob("*")}
        number = next(n for n in itertools.count(1) if f"{n:03}" not in taken)
        return self.folder / f"{number:03}-{name}"

    def _check_same(self, other: Progress) -> None:
        if other.dry_run != self.progress.dry_run:
            holds = "a dry run" if other.dry_run else "real participants"
            raise UserError(f"{self.folder} holds {holds}, and the two are never mixed; choose another --out")
        for key, value in other.protocol.items():
            if self.progress.protocol.get(key) != value:
                raise UserError(
                    f"{self.folder} was begun with another protocol: {key} differs. "
                    "Change it back, or choose another --out"
                )
        if other.world not in ("", self.progress.world):
            raise UserError(
                f"{self.folder} was begun with another world: {other.protocol.get('game')} has changed. "
                "Change it back, or choose another --out"
            )


def _judged(attempt: Attempt, findings: Findings) -> Attempt:
    summary, facts = findings.summary, findings.facts
    edits = {type(edit) for tick, edit in findings.history.edits if tick}  # the first tick's set the trial up
    flags = {
        "dropout": summary.dropouts,
        "fallback": summary.fallbacks,
        "late-frame": summary.late_frames,
        "pause": facts.get(PAUSED) or Resume in edits,
        "edit": edits - {Serve, Resume} or facts.get(CAMERA_MOVED),
    }
    return msgspec.structs.replace(
        attempt,
        status="complete" if facts.get(FINISHED) else "interrupted",
        flags=" ".join(flag for flag, raised in flags.items() if raised),
        tracker=str(facts.get("tracker")),
        sensors=" ".join(findings.tracks),
        started_utc=findings.header.started_utc,
    )
