"""A device that is a WAV file."""

import threading
import time
from pathlib import Path

from engine.errors import UserError
from engine.files import written_whole
from engine.sound.openal import OpenAL
from engine.sound.output import RATE_HZ
from engine.sound.speakers import Layout

PERIOD_S = 0.01


class Tape(OpenAL):
    """It mixes in real time, as a sound card does. The file's comment is the Unix time of its start."""

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(layout, offline=True)
        self.description += f", into {path}"
        self.failure: UserError | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._record, args=(path,), name="tape", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        super().close()

    def _record(self, path: Path) -> None:
        import soundfile

        try:
            with (
                written_whole(path, overwrite=True) as draft,
                soundfile.SoundFile(draft, "w", RATE_HZ, self.channels, format="WAV") as file,
            ):
                file.comment, start_s = repr(time.time()), time.monotonic()
                while not self._closing.wait(PERIOD_S):
                    file.write(self.render(time.monotonic() - start_s - file.frames / RATE_HZ))
        except (OSError, UserError, soundfile.LibsndfileError) as error:
            self.failure = UserError(f"cannot write {path}: {error}")
