"""Text in other encodings than UTF-8, and files that are not text at all."""

import gzip
import io
import json
import pickle
import tarfile
import zipfile

import pytest

from reviewer.core.wording import as_flag
from tests.formats import scene, writers
from tests.formats.scene import OBJECTS, PREDICTIONS, folder, load, objects, predictions, refusal, write

TRUTHS = [form for form in writers.TRUTH_FORMS if "parquet" not in form.__name__]
DOG = "狗"


def resave(root, encoding, mark=""):
    """Every text file, with the dogs in Chinese."""
    for path in root.rglob("*.*"):
        if path.suffix != ".jpg":
            write(path, (mark + path.read_text("utf-8").replace("dog", DOG)).encode(encoding))


def renamed(boxes):
    return sorted((image, name.replace("dog", DOG), *rest) for image, name, *rest in boxes)


def voc(name, declared=None):
    declaration = f"<?xml version='1.0' encoding='{declared}'?>\n" if declared else ""
    box = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
    return f"{declaration}<annotation><object><name>{name}</name>{box}</object></annotation>"


@pytest.mark.parametrize(
    ("encoding", "mark", "given"),
    [("utf-16-le", "\ufeff", None), ("utf-32-be", "\ufeff", "gbk"), ("gbk", "", "GBK")],
)
@pytest.mark.parametrize("form", TRUTHS)
def test_any_ground_truth(tmp_path, form, encoding, mark, given):
    scene.pictures(tmp_path / "images")
    path = form(tmp_path / "truth", OBJECTS)
    resave(tmp_path, encoding, mark)
    assert objects(load(path, encoding=given)) == renamed(OBJECTS)


@pytest.mark.parametrize(
    ("encoding", "given"), [("utf-16", None), ("utf-32", None), ("gbk", "gbk"), ("utf-16-le", "utf-16-le")]
)
@pytest.mark.parametrize("form", [writers.json_lines, writers.ultralytics, writers.tensorflow_csv])
def test_predictions(tmp_path, form, encoding, given):
    truth, found = writers.coco(tmp_path / "truth"), form(tmp_path / "found", PREDICTIONS)
    resave(tmp_path, encoding)
    assert predictions(load(truth, found, encoding=given)) == renamed(PREDICTIONS)


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("猫", "GB2312", "gb2312"),  # these two bytes are valid UTF-8 too
        ("ねこ", "Shift_JIS", "shift_jis"),
        ("œuf", "windows-1252", "cp1252"),
        ("猫", "UTF-16", "utf-16"),
        ("猫", "UTF-16BE", "utf-16-be"),
        ("猫", "UTF-8", "utf-8"),
        ("猫", "UTF-8", "utf-16"),  # as PowerShell's > leaves it
        ("猫", "GB2312", "utf-8-sig"),  # as Notepad saves it again
    ],
)
@pytest.mark.parametrize("given", [None, "cp1251"])
def test_xml_says_its_own_encoding(tmp_path, name, declared, encoding, given):
    write(tmp_path / "a.xml", voc(name, declared).encode(encoding))
    assert list(load(tmp_path, encoding=given).classes) == [name]


@pytest.mark.parametrize("declared", ["UTF-8", "klingon", "base64"])
def test_xml_that_declares_the_wrong_encoding_is_refused(tmp_path, declared):
    path = write(tmp_path / "a.xml", voc(DOG, declared).encode("gbk"))
    error = refusal(tmp_path)
    assert (error.path, declared in error.message, "encoding=" in error.message) == (path, True, False)


def test_entities_are_refused_in_any_encoding(tmp_path):
    write(tmp_path / "a.xml", ('<!DOCTYPE a [<!ENTITY e "x">]>' + voc("&e;")).encode("utf-16"))
    assert refusal(tmp_path).code == "xml-entities"


@pytest.mark.parametrize("given", [None, "ascii"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", voc(DOG)),
        ("a.txt", f"{DOG} 1 2 30 40"),
        ("a.csv", f"image,class,x1,y1,x2,y2\na,{DOG},1,2,3,4"),
    ],
)
def test_the_error_names_the_file_and_the_option(tmp_path, name, content, given):
    path = write(tmp_path / name, content.encode("gbk"))
    error = refusal(tmp_path, encoding=given)
    assert (error.path, "--encoding" in error.worded(as_flag)) == (path, True)


@pytest.mark.parametrize("name", ["klingon", "base64", "rot13", "unicode_escape", "a\0"])
def test_a_name_that_is_no_text_encoding_is_refused_first(tmp_path, name):
    assert refusal(tmp_path / "missing", encoding=name).code == "unknown-encoding"


def test_utf8_needs_its_mark_beside_files_in_a_given_encoding(tmp_path):
    truth = folder(tmp_path / "truth", {"a.txt": "猫 1 2 30 40".encode("gbk")})
    record = {"image": "a", "class": "猫", "xmin": 1, "ymin": 2, "xmax": 30, "ymax": 40, "score": 0.5}
    found = write(tmp_path / "found.json", json.dumps([record], ensure_ascii=False))
    assert "byte-order mark" in refusal(truth, found, encoding="gbk", gt_format="xyxy").message
    write(found, "\ufeff" + json.dumps([record], ensure_ascii=False))
    data = load(truth, found, encoding="gbk", gt_format="xyxy")
    assert (list(data.classes), len(data.predictions)) == (["猫"], 1)


@pytest.mark.parametrize(("name", "given"), [("小猫", "gbk"), ("café", "cp1252")])
def test_a_byte_order_mark_wins_over_a_given_encoding(tmp_path, name, given):
    table = f"image,class,x1,y1,x2,y2\na,{name},1,2,3,4"
    assert list(load(write(tmp_path / "t.csv", "\ufeff" + table), encoding=given).classes) == [name]


def test_an_encoding_holds_for_one_load(tmp_path):
    path = write(tmp_path / "t.csv", "image,class,x1,y1,x2,y2\na,café,1,2,3,4".encode("cp1252"))
    assert list(load(path, encoding="cp1252").classes) == ["café"]
    assert refusal(path).code == "not-utf8"


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, "0 0.5 0.5 0.1 0.1")
    return content.getvalue()


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("labels/a.txt"))
    return content.getvalue()


PACKED = {
    "labels.zip": (zipped("labels/a.txt"), "Unpack"),
    "labels.tar": (tarred(), "Unpack"),
    "labels.json.gz": (gzip.compress(b"[]"), "Unpack"),
    "labels.7z": (b"7z\xbc\xaf\x27\x1c\0\4", "Unpack"),
    "labels.rar": (b"Rar!\x1a\7\1\0", "Unpack"),
    "boxes.xlsx": (zipped("[Content_Types].xml"), "CSV UTF-8"),
    "boxes.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "CSV UTF-8"),
    "boxes.ods": (zipped("mimetype"), "CSV UTF-8"),
    "boxes.numbers": (zipped("Index/Document.iwa"), "CSV UTF-8"),
    "results.pkl": (pickle.dumps([]), "JSON or CSV"),
    "best.pth": (zipped("best/data.pkl"), "model's predictions"),
}


@pytest.mark.parametrize("ending", [None, ".json", ".csv", ".xml", ".txt", ".parquet"])
@pytest.mark.parametrize("name", PACKED)
def test_packed_files_say_what_to_do(tmp_path, name, ending):
    content, advice = PACKED[name]
    path = write(tmp_path / (f"found{ending}" if ending else name), content)
    for error in (refusal(path), refusal(writers.coco(tmp_path / "truth"), path)):
        assert (error.path, advice in error.message) == (path, True)


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_file_alone_in_a_folder_says_what_to_do(tmp_path, name):
    content, advice = PACKED[name]
    alone = folder(tmp_path / "alone", {name: content, "README.txt": "Downloaded on Monday."})
    for error in (refusal(alone), refusal(writers.coco(tmp_path / "truth"), alone)):
        assert (error.path, advice in error.message) == (alone / name, True)
