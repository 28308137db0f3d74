"""Live trackers: a driver process reads the device, and the game reads the shared memory that it fills."""
