"""Running `study`: one participant's remaining trials, in order."""

import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.compiling import load_compiled_code
from app.memory import recall
from app.session import Session
from app.source import Choice, Source
from app.study.order import Trial, plan
from app.study.protocol import Study, load_study
from app.study.results import FINISHED, Results
from app.viewing import Viewing
from engine.errors import UserError
from engine.properties import with_value

if TYPE_CHECKING:
    from app.screen import Screen
    from app.study.usher import Usher

POLL_S = 0.05
ANSWERING_S = 0.3  # from a tracker's first sensor to its last


def run_study(
    name: str,
    participant: str,
    order: int | None,
    out: Path | None,
    choice: Choice,
    player_name: str | None,
    viewing: Viewing,
) -> Results:
    study, dry_run = _as_asked(load_study(name), choice, viewing), bool(choice.autoplay)
    folder = out or Path(f"{Path(name).stem}-{'dry-run' if dry_run else 'results'}")
    results = Results(folder, study.protocol, participant, order, dry_run, study.world)
    trials = plan(study, results.progress.order, results.progress.participant)
    for trial in trials:
        if (attempt := results.take_in(trial)) and not results.is_done(trial):
            _say(f"Trial {trial.number} was interrupted. It is kept as {attempt.recording}, and played again")
    left = [trial for trial in trials if not results.is_done(trial)]
    if not left:
        results.save()
        _say(f"{results.progress.participant} has already done all {len(trials)} trials")
        return results
    load_compiled_code(study.practice.file)
    viewing, memory = replace(viewing.with_tracker(choice.kind), quality=study.protocol.quality), recall()
    with (
        viewing.screen(memory) as screen,
        closing(Session(choice, player_name, memory, screen.visor if screen else None)) as session,
    ):
        _check_sensors(study, session.source, screen)
        results.save()
        usher = None
        if screen:
            from app.study.usher import Usher

            usher = Usher(screen, session, study.protocol, len(trials))
        worn = replace(session.source.choice, worn=session.source.worn())
        for trial in left:
            session.source.choice = replace(worn, roles=trial.setting.sensors or worn.roles, seed=trial.seed)
            try:
                _play(study, trial, session, results, usher)
            except KeyboardInterrupt:
                _say(f"Stopped at trial {trial.number}. The same command resumes from there")
                session.finish()
                results.take_in(trial)
                raise
            if attempt := results.take_in(trial):
                _say(f"Trial {trial.number} of {len(trials)}: {attempt.status}, {attempt.flags or 'clean'}")
        if usher:
            usher.thank()
    return results


def _as_asked(study: Study, choice: Choice, viewing: Viewing) -> Study:
    if viewing.quality not in (None, study.protocol.quality):
        raise UserError(f"the protocol fixes quality at {study.protocol.quality}; drop --quality")
    if viewing.screenshot and viewing.headless:
        raise UserError(
            "a study without a window draws nothing; use `replay --screenshot` on a trial's recording"
        )
    if viewing.seconds is None:
        return study
    if not choice.autoplay:
        raise UserError("the protocol fixes each trial's seconds; --seconds is for a dry run with --autoplay")
    return study._replace(protocol=with_value(study.protocol, "seconds", viewing.seconds, "--seconds"))


def _check_sensors(study: Study, source: Source, screen: "Screen | None") -> None:
    """Once the tracker has answered."""
    heard_s = time.perf_counter()
    while source.live and time.perf_counter() - heard_s < ANSWERING_S:
        if not source.sensors():
            heard_s = time.perf_counter()
        source.pressed()
        if screen:
            screen.events()
        time.sleep(POLL_S)
    worn = source.worn().values()
    for setting in (*study.settings, *[study.practice] * bool(study.protocol.practice)):
        if missing := [role for role in setting.sensors or () if role not in worn]:
            raise UserError(
                f'condition "{setting.name}": sensors has {missing[0]}, but the tracker has only '
                f"{', '.join(worn)}; connect it, or say where each is worn with --sensors"
            )


def _play(study: Study, trial: Trial, session: Session, results: Results, usher: "Usher | None") -> None:
    match, progress = session.start(trial.setting.file, study.protocol.seconds), results.progress
    court = usher.announce(match, trial) if usher else None
    session.record(match, results.next_recording(trial))
    protocol = study.protocol
    place = {
        "name": protocol.name,
        "order": progress.order,
        "trial": trial.number,
        "block": trial.block,
        "condition": trial.setting.name,
        "quality": protocol.quality,
        "camera": protocol.camera,
        "automatic_swings": protocol.automatic_swings,
    }
    match.note({"player_name": progress.participant, "study": place})
    for edit in trial.setting.edits:
        match.post(edit)
    if usher and court:
        usher.play(court)
    else:
        match.run_headless()
    match.note({FINISHED: True})
    session.finish()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
