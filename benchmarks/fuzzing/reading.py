"""What the readers share. A reader goes on to use what it has read, and opens no socket or port."""

import numpy as np

from engine.files import user_folder


def saved(name, read):
    """Makes a reader of bytes from a reader of files."""

    def through_a_file(data):
        (path := user_folder() / name).parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        read(path)

    return through_a_file


def finite(*arrays):
    assert all(np.isfinite(array).all() for array in arrays), "a number that is not finite got through"
