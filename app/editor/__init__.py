"""The editor in a game: its controls, and saving what it changes."""
