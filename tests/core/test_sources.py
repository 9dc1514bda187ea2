import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import py7zr
import pytest

from evenhand.errors import EvenhandError, InputError
from evenhand.files.atomic import atomic
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from evenhand.files.xml import elements

NOISE = random.Random(0).randbytes(300_000).hex().encode()


def read_all(path, log=None):
    return [
        (s.name.rpartition("/")[2], s.stream.read()) for s in unpack_all(path, log or ReadLog())
    ]


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members:
                archive.writestr(name, data)
    elif path.suffix == ".7z":
        with py7zr.SevenZipFile(path, "w") as archive:
            for name, data in members:
                archive.writestr(data, name)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, data in members:
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return path


@pytest.mark.parametrize(
    ("ending", "compress"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("lzma", lambda data: lzma.compress(data, lzma.FORMAT_ALONE)),
    ],
)
def test_a_compressed_file_reads_as_the_plain_one(tmp_path, ending, compress):
    path = tmp_path / f"a.txt.{ending}"
    path.write_bytes(compress(NOISE))
    log = ReadLog()
    assert read_all(path, log) == [("a.txt", NOISE)]
    assert log.bytes_read == log.bytes_total == path.stat().st_size


@pytest.mark.parametrize("name", ["a.zip", "a.7z", "a.tar.gz"])
def test_an_archive_gives_its_members_and_unpacks_those_too(tmp_path, name):
    members = [("a.txt", NOISE), ("__MACOSX/._a", b"x"), ("in/b.txt.gz", gzip.compress(b"two"))]
    assert read_all(pack(tmp_path / name, members)) == [("a.txt", NOISE), ("b.txt", b"two")]


def test_members_of_a_7z_can_be_passed_over_and_the_rest_abandoned(tmp_path):
    path = pack(tmp_path / "a.7z", [(name, NOISE * 4) for name in "abc"])
    assert [s.name[-1] for s in unpack_all(path, ReadLog())] == ["a", "b", "c"]
    unfinished = unpack_all(path, ReadLog())
    assert next(unfinished).stream.read(10) == NOISE[:10]
    unfinished.close()


def test_a_folder_is_read_in_number_order_without_hidden_files(tmp_path):
    for name in ("part-10", "part-2", ".DS_Store"):
        (tmp_path / name).write_text(name)
    assert [name for name, _ in read_all(tmp_path)] == ["part-2", "part-10"]


def test_a_truncated_file_gives_what_it_held_and_says_so(tmp_path):
    packed = gzip.compress(NOISE)
    (path := tmp_path / "a.gz").write_bytes(packed[: len(packed) // 2])
    [(_, data)] = read_all(path, log := ReadLog())
    assert len(data) > len(NOISE) // 3
    assert NOISE.startswith(data)
    assert "cut short" in log.lines()[0]


@pytest.mark.parametrize("name", ["a.zip", "a.7z"])
def test_an_archive_without_its_index_is_refused(tmp_path, name):
    path = pack(tmp_path / name, [("a", NOISE)])
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_all(path)


def test_an_archive_bomb_is_refused(tmp_path):
    (path := tmp_path / "a.bz2").write_bytes(bz2.compress(bytes(10_000_000)) * 100)
    with pytest.raises(InputError, match="archive bomb"):
        read_all(path)


def test_endless_layers_are_refused(tmp_path):
    data = b"x"
    for _ in range(6):
        data = gzip.compress(data)
    (path := tmp_path / "a.gz").write_bytes(data)
    with pytest.raises(InputError, match="layers deep"):
        read_all(path)


def xml_rows(tmp_path, text, log):
    (path := tmp_path / "a.xml").write_text(text)
    return [row.get("n") for s in unpack_all(path, log) for row in elements(s, ["row"], log)]


def test_truncated_xml_gives_its_whole_records(tmp_path):
    assert xml_rows(tmp_path, '<a><row n="1"/><row n="2"/><row n=', log := ReadLog()) == ["1", "2"]
    assert "cut short" in log.lines()[0]


def test_xml_entities_are_refused(tmp_path):
    with pytest.raises(InputError, match="entities"):
        xml_rows(tmp_path, '<!DOCTYPE a [<!ENTITY e "ha">]><a><row n="&e;"/></a>', ReadLog())


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_write_into_a_missing_folder_names_the_file(tmp_path):
    with pytest.raises(EvenhandError, match=r"Cannot write .*out"), atomic(tmp_path / "no" / "out"):
        pass
