"""Fits a player's body and a tracker's place to samples."""
