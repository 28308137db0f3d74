"""From sensor poses to a body. `docs/body.md` has the maths."""
