import os
from pathlib import Path

import pytest

from algset.files.atomic import FileKind, replacing

NOTE = FileKind("a note", lambda file: file.read(4).decode() == "note")


def write(path, **options):
    with replacing(path, NOTE, **options) as file:
        file.write(b"note 2")


@pytest.mark.parametrize("old", [b"", b"note 1"])
def test_an_empty_file_or_one_of_the_same_kind_is_replaced(tmp_path, old):
    (path := tmp_path / "out").write_bytes(old)
    write(path)
    assert path.read_bytes() == b"note 2"


@pytest.mark.parametrize("old", [b"x,y\n1,2\n", b"\xff\xfe"])
def test_another_kind_of_file_is_replaced_only_on_request(tmp_path, old):
    (path := tmp_path / "scan").write_bytes(old)
    with pytest.raises(FileExistsError, match=r"is not a note.*overwrite=True"):
        write(path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (old, ["scan"])
    write(path, overwrite=True)
    assert path.read_bytes() == b"note 2"


@pytest.mark.skipif(os.name != "posix", reason="/dev/fd")
@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_an_open_descriptor_is_written_at_its_own_position(tmp_path, mode):
    with (log := tmp_path / "log").open(mode, buffering=0) as file:
        file.write(b"before ")
        (link := tmp_path / "stdout").symlink_to(f"/dev/fd/{file.fileno()}")
        write(link)
        write(Path(f"/dev/fd/{file.fileno()}"))
        file.write(b" after")
    assert log.read_bytes() == b"before note 2note 2 after"
