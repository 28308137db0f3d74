"""The serial trackers: for each, how to recognise it, how to start it, and how to decode its records."""
