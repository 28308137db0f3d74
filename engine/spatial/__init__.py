"""Vectors, rotations and poses as plain tuples, for Python and compiled code alike."""
