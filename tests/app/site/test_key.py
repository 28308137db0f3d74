from app.commands.site import key
from app.site.key import key_path


def test_a_key_is_made_once_and_replaced_only_by_force(capsys):
    contents = []
    for force in (False, False, True):
        key(None, force)
        assert capsys.readouterr().out == f"{key_path(None)}\n"
        contents.append(key_path(None).read_bytes())
    assert contents[0] == contents[1] != contents[2]
