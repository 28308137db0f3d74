"""Placed sound: the only OpenAL, and the only use of pygame's mixer."""
