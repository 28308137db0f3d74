"""Recordings: the inputs and results of every tick, in an MCAP file."""
