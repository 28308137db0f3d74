"""`backwall host`: the hub of a clubhouse."""

import sys

from app.hub.options import Hosting


def host(hosting: Hosting) -> None:
    """Serve the clubhouse, and write its invitations."""
    from app.hub import keys
    from app.hub.serving import serve, state_folder

    if hosting.revoke is None:
        serve(hosting)
    else:
        seat = keys.revoke(state_folder(hosting), hosting.revoke)
        print(
            f"Revoked {seat}. The hub writes a new invitation for it, now or when it next starts.",
            file=sys.stderr,
        )
