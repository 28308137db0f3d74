"""Geometry, the simulated world and its picture. Knows nothing of games or trackers."""
