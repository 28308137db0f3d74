"""A headset in the frame loop: as a screen, as a tracker, and as a way to get about."""
