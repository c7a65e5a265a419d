import os
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.reports import csv_files
from tests.builders import dataset, det, obj, read_csv, saved, spaced

# Ranked cats: two right, three wrong, then a right one. Recall passes 29 levels at 2/7 and 14 more at 3/7.
AP = (29 + 14 * 3 / 6) / 101


def test_json(run, files):
    figures = run("evaluate", *files, "--json").json
    expected = {"protocol": "coco", "iou": 0.5, "conf": 0.25, "images": 1, "objects": 7, "predictions": 8}
    expected |= {
        "tp": 2,
        "fp": 5,
        "fn": 5,
        "precision": 2 / 7,
        "recall": 2 / 7,
        "f1": 2 / 7,
        "miss_rate": 5 / 7,
    }
    expected |= {"false_alarm_rate": 5 / 7, "map": AP, "map50": AP}
    assert {key: figures[key] for key in expected} == pytest.approx(expected)
    undefined = dict.fromkeys(("recall", "ap", "ap50", "ap75", "ap50_95"))
    assert (
        figures["classes"][1]
        == {"name": "dog", "objects": 0, "tp": 0, "fp": 2, "fn": 0, "precision": 0, "f1": 0} | undefined
    )
    assert figures["errors"]["fp"] == dict.fromkeys(
        ("localization", "class", "both", "duplicate", "background"), 1
    )
    assert figures["errors"]["fn"] == dict.fromkeys(
        ("low_confidence", "localization", "class", "taken", "missed"), 1
    )


def test_the_table(run, files):
    lines = [line.split() for line in run("evaluate", *files, "--conf", 0.05).out.splitlines()]
    assert ["dog", "0", "0", "2", "0", "0.0%", "–", "0.0%", "–", "–", "–"] in lines
    assert ["all", "7", "3", "5", "4", "37.5%", "42.9%", "40.0%", "0.356"] in [line[:9] for line in lines]


def test_an_empty_prediction_file(run, files):
    files[1].write_text("[]")
    figures = run("evaluate", *files, "--json").json
    assert (figures["fn"], figures["precision"], figures["recall"], figures["map"]) == (7, None, 0, 0)


def test_the_csv_report(run, files, tmp_path):
    assert run("evaluate", *files, "--csv", tmp_path / "new/out").status == 0
    tables = {path.stem: read_csv(path) for path in (tmp_path / "new/out").iterdir()}
    assert {name: ",".join(rows[0]) for name, rows in tables.items()}.items() >= {
        "summary": "metric,value",
        "classes": "name,objects,tp,fp,fn,precision,recall,f1,ap,ap50,ap75,ap50_95",
        "images": "image,objects,tp,fp,fn,precision,recall,f1",
        "pr_curves": "class,confidence,precision,recall,interpolated_precision",
        "confusion": "true_class,predicted_class,count",
        "slices": "slicing,slice,objects,tp,fp,fn,precision,recall,f1,map",
    }.items()
    summary = {row["metric"]: row["value"] for row in tables["summary"]}
    assert (summary["tp"], float(summary["map"]), summary["coco.APs"]) == ("2", pytest.approx(AP), "")
    assert (tables["classes"][1]["recall"], tables["images"][0]["fn"]) == ("", "5")
    assert ",".join(tables["boxes"][0]).startswith("image,class,outcome,score,iou,x,y,width,height,reason")
    assert [row["outcome"] for row in tables["boxes"]] == ["TP"] * 2 + ["FP"] * 5 + ["FN"] * 5
    assert ",".join(tables["boxes"][3].values()).startswith(
        "0.jpg,cat,FP,0.7,0.46,200.0,0.0,100.0,46.0,localization"
    )
    assert {tuple(row.values()) for row in tables["confusion"]} == {
        ("cat", "cat", "2"),
        ("cat", "dog", "1"),
        ("cat", "", "4"),
        ("", "cat", "3"),
        ("", "dog", "1"),
    }


def test_text_stays_text(run, tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", '猫, "neko"', "[b]\x1b[2J"]
    data = dataset([obj(spaced(i), label=i) for i in range(5)], [det(spaced(0), 0.9)], ["+a.jpg"], names)
    out = tmp_path / ("o[u]t" if os.name == "nt" else "o[u]t*")
    table = run("evaluate", *saved(data, tmp_path), "--csv", out).out
    assert (out / "classes.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
    assert [row["name"] for row in read_csv(out / "classes.csv")] == [
        "'=1+1",
        "'@SUM(A1)",
        "'-2+3",
        *names[3:],
    ]
    assert read_csv(out / "images.csv")[0]["image"] == "'+a.jpg"
    assert r"[b]\x1b[2J" in table


def test_a_failed_export_changes_nothing(run, files, tmp_path, monkeypatch):
    run("evaluate", *files, "--csv", tmp_path / "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    write = csv_files._write

    def fill_the_disk(db, path, table):
        write(db, path, table)
        if "outcome" in table:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(csv_files, "_write", fill_the_disk)
    failed = run("evaluate", *files, "--csv", tmp_path / "out", "--conf", 0.9)
    assert (failed.status, "No space left" in failed.err) == (2, True)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_an_input_is_never_overwritten(run, files, tmp_path):
    (facts := tmp_path / "images.csv").write_text("image,light\n0.jpg,day\n")
    before = files[0].read_bytes()
    for options in (("--slice-by", facts, "--csv", tmp_path), ("--html", files[0])):
        refused = run("evaluate", *files, *options)
        assert (refused.status, "never overwritten" in refused.err) == (2, True)
    assert (facts.read_text(), files[0].read_bytes()) == ("image,light\n0.jpg,day\n", before)


@pytest.mark.parametrize(
    "table",
    [
        "image,light\na.jpg,day\nb.jpg,night\n",
        "\ufeffMy pictures\r\n\r\nLight;File Name\r\nday;A\r\n;\r\nnight ;x\\b.jpg\r\n",
        ",image,light\n0,a,day\n1,b,night\n2,elsewhere,day\n",
    ],
)
def test_slices_by_the_users_columns(run, tmp_path, table):
    data = dataset([obj(spaced(0), 0), obj(spaced(0), 1)], [det(spaced(0), 0.9, 0)], ["a.jpg", "b.jpg"])
    (tmp_path / "facts.csv").write_bytes(table.encode())
    run("evaluate", *saved(data, tmp_path), "--slice-by", tmp_path / "facts.csv", "--csv", tmp_path / "out")
    rows = [row for row in read_csv(tmp_path / "out/slices.csv") if row["slicing"].lower() == "light"]
    assert [(row["slice"], row["recall"], row["map"]) for row in rows] == [
        ("night", "0.0", "0.0"),
        ("day", "1.0", "1.0"),
    ]


@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ("map50>=0.35", 0),
        ("map50 >= 36%", 1),
        ("errors.fp.duplicate<=0", 1),
        ("coco.AP50>0.3", 0),
        ("cat:precision>=0.4", 0),
        ("*:recall>=0.28", 0),
        ("dog:recall>=0", 1),  # undefined
        ("bird:recall>=0", 2),
        ("mapp>=0", 2),
        ("map50", 2),
    ],
)
def test_require(run, files, requirement, status):
    result = run("evaluate", *files, "--require", "tp==2", "--require", requirement)
    assert (result.status, requirement in result.err) == (status, status != 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--iou", "50"], "from 0.05 to 0.95"),
        (["--conf", "nan"], "--conf"),
        (["--max-dets", "0"], "at least 1"),
        (["--protocol", "lvis"], "neg_category_ids"),
        (["--sizes", "small"], "32,96"),
        (["--thresholds", "absent.json"], "absent.json"),
    ],
)
def test_bad_usage(run, files, options, message):
    result = run("evaluate", *files, *options)
    assert (result.status, result.out, message in result.err) == (2, "", True)


def test_a_mistyped_command(run):
    result = run("evalute")
    assert (result.status, "evaluate" in result.err) == (2, True)


def test_evaluating_imports_neither_qt_nor_opencv(files, tmp_path):
    script = "import sys; sys.modules['PySide6'] = sys.modules['cv2'] = None; import reviewer.__main__"
    words = ["evaluate", *files, "--csv", tmp_path / "out", "--html", tmp_path / "report.html"]
    subprocess.run([sys.executable, "-c", script, *words], check=True, cwd=Path(__file__).parents[2])
    assert "OpenCV did not load" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["200", "1,700", "n/a"], {"200", "1700", "(none)"}),
        (["0,5", "1.700,25", ""], {"0.5", "1700.25", "(none)"}),
        (["1,200", "1,700", "2,500"], None),
    ],
)
def test_commas_in_a_column_of_numbers(run, tmp_path, cells, expected):
    paths = saved(dataset([obj(spaced(0), i) for i in range(3)], []), tmp_path)
    (tmp_path / "facts.csv").write_text(
        "image;lux\n" + "".join(f"{i};{text}\n" for i, text in enumerate(cells))
    )
    result = run("evaluate", *paths, "--slice-by", tmp_path / "facts.csv", "--csv", tmp_path / "out")
    if expected is None:
        assert (result.status, "decimal comma or a thousands separator" in result.err) == (2, True)
    else:
        assert {
            row["slice"] for row in read_csv(tmp_path / "out/slices.csv") if row["slicing"] == "lux"
        } == expected
