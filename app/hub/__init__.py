"""Hosting a clubhouse: its keys, its rooms, and the loop that serves them."""
