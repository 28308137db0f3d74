"""Virtual trackers that speak the real protocols on a pseudo-terminal."""
