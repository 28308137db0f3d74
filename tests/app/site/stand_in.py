"""Takes the place of `backwall play` under a `site node`: a real supervisor, and no window."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from app.site.supervisor import Supervisor

world, *options = sys.argv[1:]
computer = options[options.index("--computer") + 1]
supervisor, match = Supervisor.attach(), None
print("what is printed must not reach the node", flush=True)
Path(f"{computer}.started").write_text(json.dumps(sys.argv[1:]))
if f"--fail-on-{computer}" in options:
    sys.exit("backwall: there is no tracker on the bench")
if "--game" in options and computer == "primary":
    from app.match import demonstration
    from engine.compiled import _Progress
    from games.file import load_game
    from tracking.player import Player

    _Progress().on_start(None)  # as on a first run
    match = demonstration(load_game(world), Player())
with suppress(KeyboardInterrupt):
    for _ in range(30_000):
        supervisor.poll(match)
        if match and not supervisor.paused:
            match.tick()
        time.sleep(0.02)
