"""The one exception that reaches people as a message rather than a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the file, key or value, and the way out."""
