"""`backwall doctor`: what works on this machine, and what to do about the rest."""

import json

from app.options import Json


def doctor(as_json: Json = False) -> None:
    """Check OpenGL, serial ports, OpenXR and sound, and say what to do about each."""
    from app.checkup import findings

    checks = []
    for finding in findings():
        print(f"{finding.state:8} {finding.subject}: {finding.detail}")
        if finding.advice:
            print(f"{'':8} -> {finding.advice}")
        checks.append(finding._asdict())
    if as_json:
        print(json.dumps({"checks": checks}))
