"""The window of `site control`."""
