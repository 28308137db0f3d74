"""The clubhouse as a member sees it: the hall, the people in it, talk, and the way to the courts."""
