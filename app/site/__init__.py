"""A location describes itself, so that one unchanged world runs anywhere."""
