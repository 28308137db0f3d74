"""The body that the mouse and the computer play through."""
