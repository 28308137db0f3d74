"""The window and everything drawn in it: the only OpenGL."""
