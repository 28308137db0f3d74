"""The control panel: a Tk process of its own, which knows of the game only what the game tells it."""
