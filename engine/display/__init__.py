"""The window and everything drawn in it: the only OpenGL."""

import os

# PyOpenGL's check after every call would cost as much as all the rest of the drawing.
os.environ.setdefault("PYOPENGL_ERROR_CHECKING", "0")
