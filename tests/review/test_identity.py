"""A review belongs to its data: to these pictures, in this frame, with these classes."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import reviewer
from reviewer.api.review.session import ReviewSession
from reviewer.cli import main
from reviewer.core.setup import Setup
from reviewer.review.judging.corrected import corrected
from reviewer.review.recognition.recogniser import picture_digest
from reviewer.review.storage.file import read_review
from reviewer.review.verdicts import BoxKey, Entry
from tests.formats.scene import write
from tests.review import pets as p
from tests.review.frame_sets import save_set

with_and_without_pictures = pytest.mark.parametrize("pictures", [True, False])


class Sitting:
    """One opening of a review."""

    def __init__(self, truth, model=None, path=None):
        self.data = reviewer.load(truth, model)
        self.session = ReviewSession(
            [reviewer.Evaluation(self.data)], Setup((self.data.source,), review=path), []
        )
        self.file = self.session.file

    @property
    def review(self):
        return self.session.review

    def say(self, *entries):
        self.session.commit(entries)
        self.session.save_bookmark()
        return self

    def count_again(self):
        self.session.count_again(self.session.verdicts()["key"])
        return self

    def four_verdicts(self):
        """Two add a car, one removes a van, and one checks an image."""
        return self.say(*four_verdicts(self.review))

    @property
    def effect(self):
        """The change in the number of labels, the images that are checked, and the entries without effect."""
        gained = len(corrected(self.review).data.objects) - len(self.data.objects)
        return gained, int(self.review.checked.sum()), len(self.review.unfit)

    @property
    def notes(self):
        return [note.code for note in self.session.notes]


ALL_COUNT, NONE_THERE, ALL_SET_ASIDE = (1, 1, 0), (0, 0, 0), (0, 0, 4)


def four_verdicts(review):
    lookup, small = (
        review.lookup,
        (0.9, 0.8, 0.05, 0.1) if review.data.images.relative[0] else (180, 80, 10, 10),
    )
    return [
        Entry(lookup.box_key(False, 2), "missing_label"),
        Entry(lookup.image_key(1)._replace(side="drawn", label="car", xywh=small), "missing_label"),
        Entry(lookup.box_key(True, 5), "not_an_object"),
        Entry(lookup.image_key(3), "checked"),
    ]


@with_and_without_pictures
@pytest.mark.parametrize("form", ["yolo", "coco"])
@pytest.mark.parametrize("names", [("fish", "eel"), ("car", "van")])
def test_other_data_at_the_same_path_starts_its_own_review(tmp_path, pictures, form, names):
    def save(**what):
        return save_set(tmp_path / "set", pictures=pictures, form=form, **what)

    cars = Sitting(*save()).four_verdicts()
    assert cars.effect == ALL_COUNT
    fish = Sitting(*save(seed=1, names=names))
    assert (fish.effect, fish.notes) == (NONE_THERE, ["review-of-other-data"])
    fish.say(Entry(fish.review.lookup.image_key(0), "checked"))
    assert Sitting(*save(seed=1, names=names), cars.file.path).effect == ALL_SET_ASIDE
    assert Sitting(*save(seed=1, names=names)).effect == (0, 1, 0)
    assert Sitting(*save()).effect == ALL_COUNT


def test_val_pointed_at_another_folder_has_its_own_review(tmp_path):
    Sitting(*save_set(tmp_path / "set")).four_verdicts()
    assert Sitting(*save_set(tmp_path / "set", seed=1, split="night")).effect == NONE_THERE
    assert Sitting(*save_set(tmp_path / "set")).effect == ALL_COUNT


def test_a_copy_starts_from_the_original_and_never_writes_into_it(tmp_path):
    original = Sitting(*save_set(tmp_path / "set")).four_verdicts()
    before = original.file.path.read_bytes()
    shutil.copytree(tmp_path / "set", tmp_path / "copy")
    copy = Sitting(tmp_path / "copy/data.yaml", tmp_path / "copy/model")
    assert (copy.effect, copy.notes, copy.file.path.exists()) == (ALL_COUNT, ["review-copied"], False)
    copy.say(Entry(copy.review.lookup.image_key(0), "checked"))
    assert original.file.path.read_bytes() == before
    assert [Sitting(tmp_path / name / "data.yaml").effect for name in ("set", "copy")] == [
        ALL_COUNT,
        (1, 2, 0),
    ]


def test_the_same_labels_by_another_name_share_their_review(tmp_path):
    first = Sitting(*save_set(tmp_path / "set")).four_verdicts()
    assert {Sitting(tmp_path / name).file.path for name in ("set", "set/labels/val")} == {first.file.path}


@with_and_without_pictures
@pytest.mark.parametrize("moved", [True, False])
def test_ordinary_edits_and_a_move_keep_the_review(tmp_path, pictures, moved):
    first = Sitting(*save_set(tmp_path / "set", pictures=pictures)).four_verdicts()
    labels = tmp_path / "set/labels/val"
    write(labels / "frame0.txt", (labels / "frame0.txt").read_text().splitlines()[1])
    write(labels / "frame1.txt", "")
    write(labels / "frame3.txt", (labels / "frame3.txt").read_text() + "\n2 0.5 0.9 0.1 0.1")
    write(tmp_path / "set/data.yaml", "val: images/val\nnames: [car, van, bus]")
    folder = (tmp_path / "set").rename(tmp_path / "moved") if moved else tmp_path / "set"
    again = Sitting(folder / "data.yaml", folder / "model")
    assert (again.file.path, again.effect, again.notes) == (first.file.path, ALL_COUNT, [])


@pytest.mark.parametrize(("form", "pictures"), [("yolo", True), ("coco", True), ("coco", False)])
def test_after_a_resize_the_verdicts_are_set_aside_and_kept(tmp_path, form, pictures):
    Sitting(*save_set(tmp_path / "set", form=form, pictures=pictures)).four_verdicts()
    resized = Sitting(*save_set(tmp_path / "set", form=form, pictures=pictures, scale=2))
    assert resized.effect == ALL_SET_ASIDE
    assert set(resized.session.verdicts()["problem"]) == {
        "it was given in 200 × 100 pixels, and the image is now in 400 × 200 pixels"
    }

    key = resized.review.entry_at(resized.review.lookup.image_key(3)).key
    assert resized.say(Entry(key, "checked", note="again")).effect == (0, 1, 4)
    assert Sitting(*save_set(tmp_path / "set", form=form, pictures=pictures)).effect == (1, 1, 1)


@pytest.mark.parametrize(("before", "after", "scale"), [({}, {"scale": 2}, 2), ({"pictures": False}, {}, 1)])
def test_on_the_users_word_verdicts_follow_a_resize_or_pictures_that_turn_up(tmp_path, before, after, scale):
    Sitting(*save_set(tmp_path / "set", **before)).four_verdicts()
    again = Sitting(*save_set(tmp_path / "set", **after))
    assert again.count_again().effect == ALL_COUNT
    assert corrected(again.review).data.objects.xywh[-1] == pytest.approx(
        [180 * scale, 80 * scale, 10 * scale, 10 * scale]
    )


def test_verdicts_do_not_follow_a_crop(tmp_path):
    truth, model = save_set(tmp_path / "set", form="coco", pictures=False)
    Sitting(truth, model).four_verdicts()
    truth.write_text(truth.read_text().replace('"width": 200', '"width": 150'))
    cropped = Sitting(truth, model)
    assert cropped.count_again().effect == ALL_SET_ASIDE


def test_a_copy_and_its_original_keep_their_own_reviews_when_both_move(tmp_path):
    Sitting(*save_set(tmp_path / "old/set")).four_verdicts()
    shutil.copytree(tmp_path / "old/set", tmp_path / "old/copy")
    Sitting(tmp_path / "old/copy/data.yaml").say(Entry(BoxKey("frame0.png", "image"), "checked"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert [Sitting(tmp_path / f"new/{name}/data.yaml").effect for name in ("set", "copy")] == [
        ALL_COUNT,
        (1, 2, 0),
    ]


def test_a_review_that_lies_with_its_data_is_found_after_a_move(tmp_path):
    files = save_set(tmp_path / "set")
    Sitting(*files).say(Entry(BoxKey("frame0.png", "image"), "checked"))
    Sitting(*files).four_verdicts().session.keep_in(tmp_path / "set/labels.review")
    (tmp_path / "set").rename(tmp_path / "moved")
    assert Sitting(tmp_path / "moved/data.yaml").file.path == tmp_path / "moved/labels.review"


def test_an_uncompressed_picture_is_known_by_all_its_pixels(tmp_path):
    digests = set()
    for row in (100, 130):
        picture = Image.new("RGB", (1024, 1024))
        picture.putpixel((500, row), (255, 0, 0))
        picture.save(tmp_path / "a.bmp")
        digests.add(picture_digest(tmp_path / "a.bmp"))
    assert len(digests) == 2


def test_one_replaced_picture_sets_only_its_verdicts_aside_until_the_user_says(tmp_path):
    Sitting(*(files := save_set(tmp_path / "set"))).four_verdicts()
    shutil.copy(tmp_path / "set/images/val/frame5.png", tmp_path / "set/images/val/frame1.png")
    again = Sitting(*files)
    assert (again.effect, again.review.unfit[0].problem.code) == ((0, 1, 1), "picture-changed")
    again.count_again()
    assert Sitting(*files).effect == ALL_COUNT


def test_without_pictures_a_frame_with_other_labels_is_another_frame(tmp_path):
    Sitting(*(files := save_set(tmp_path / "set", pictures=False))).four_verdicts()
    write(tmp_path / "set/labels/val/frame1.txt", "0 0.5 0.9 0.1 0.1")
    assert Sitting(*files).effect == (0, 1, 1)


@pytest.mark.parametrize(("names", "effect"), [(("auto", "van"), (-1, 1, 2)), (("van", "car"), (0, 1, 3))])
def test_a_renamed_class_is_not_brought_back(tmp_path, names, effect):
    Sitting(*save_set(tmp_path / "set")).four_verdicts()
    renamed = Sitting(*save_set(tmp_path / "set", names=names))
    assert (renamed.effect, corrected(renamed.review).data.classes) == (effect, list(names))


def test_renaming_every_class_keeps_the_review_even_without_pictures(tmp_path):
    Sitting(*save_set(tmp_path / "set", pictures=False)).four_verdicts()
    assert (
        Sitting(*save_set(tmp_path / "set", pictures=False, names=("auto", "lorry"))).effect == ALL_SET_ASIDE
    )


def test_a_class_that_the_reviewer_made_up_is_no_renamed_class(tmp_path):
    files = save_set(tmp_path / "set")
    Sitting(*files).say(Entry(BoxKey("frame0.png", "drawn", "bus", (1, 1, 9, 9)), "missing_label"))
    assert Sitting(*files).effect == (1, 0, 0)


def test_merged_verdicts_about_other_pictures_are_kept_beside_ours(tmp_path):
    theirs = Sitting(*save_set(tmp_path / "theirs", seed=1)).four_verdicts().file.path
    ours = Sitting(*save_set(tmp_path / "ours")).four_verdicts()
    assert (ours.session.merge(theirs).conflicts, ours.effect) == ([], (1, 1, 4))
    assert ours.session.merge(theirs).new == 0


@pytest.fixture
def evaluate(capsys):
    """The change in the number of labels that some verdicts make, and how many do not fit."""

    def run(files, verdicts):
        assert main(["evaluate", *map(str, files), "--json", "--verdicts", str(verdicts)]) == 0
        figures = json.loads(capsys.readouterr().out)
        return figures["reviewed"]["objects"] - figures["objects"], figures["reviewed"]["verdicts"]["unfit"]

    return run


@with_and_without_pictures
@pytest.mark.parametrize("change", [{"seed": 1}, {"scale": 2}, {"seed": 1, "names": ("fish", "eel")}])
def test_the_command_line_holds_verdicts_to_their_data(tmp_path, evaluate, capsys, pictures, change):
    files = save_set(tmp_path / "set", form="coco", pictures=pictures)
    sitting = Sitting(*files)
    sitting.say(*four_verdicts(sitting.review)[:2])
    sitting.session.export_verdicts(tmp_path / "exported.csv")
    main(["evaluate", *map(str, files), "--csv", str(tmp_path), "--conf", "0.95"])
    capsys.readouterr()
    x, y, width, height = sitting.data.predictions.xywh[2]
    with (tmp_path / "boxes.csv").open("a", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(
            ["frame0.png", "car", "FP", 0.9, "", x, y, width, height, "", "missing_label"]
        )

    sources = (sitting.file.path, tmp_path / "exported.csv", tmp_path / "boxes.csv")
    assert [evaluate(files, each) for each in sources] == [(2, 0), (2, 0), (1, 0)]
    save_set(tmp_path / "set", form="coco", pictures=pictures, **change)
    assert [evaluate(files, each) for each in sources] == [(0, 2), (0, 2), (0, 1)]


def as_version_1(sitting, entries, indexed=True):
    """The truth's own review, as version 1 of the format and of the index held it."""
    sitting.say(*entries)
    with closing(sqlite3.connect(sitting.file.path, isolation_level=None)) as db:
        for column in ("evidence", "generation", "tags", "fixed_shape"):
            db.execute(f"ALTER TABLE log DROP COLUMN {column}")
        db.execute("DROP TABLE evidence")
        db.execute("UPDATE bookmark SET json = json_remove(json, '$.labels')")
        db.execute("PRAGMA user_version = 1")
    if not indexed:
        shutil.rmtree(sitting.file.path.with_name("index"))
    return sitting.file.path


def test_a_version_1_review_opens_whole_and_gains_its_evidence(tmp_path):
    gt, dt = p.write_coco(tmp_path / "pets")
    path = Path(shutil.copy(Path(__file__).with_name("version-1.review"), tmp_path))
    before, entries = path.read_bytes(), list(read_review(path).entries.values())
    sitting = Sitting(gt, dt, path)
    assert (list(sitting.review.entries.values()), sitting.effect) == (entries, (1, 1, 0))
    assert path.read_bytes() == before

    sitting.say()
    migrated = read_review(path)
    assert (migrated.version, list(migrated.entries.values())) == (2, entries)
    assert {entry.evidence.frame for entry in migrated.entries.values()} == {(800, 400)}
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM log WHERE evidence IS NULL").fetchone() == (8,)  # its history
    gt.write_text(gt.read_text().replace('"width": 800', '"width": 900'))
    assert Sitting(gt, dt, path).effect == (0, 0, 6)


@pytest.mark.parametrize("change", [{"seed": 1}, {"scale": 2}, {"seed": 1, "names": ("fish", "eel")}])
def test_a_version_1_review_does_not_pass_to_other_data(tmp_path, evaluate, change):
    sitting = Sitting(*save_set(tmp_path / "set"))
    path = as_version_1(sitting, four_verdicts(sitting.review))
    files = save_set(tmp_path / "set", **change)
    assert (Sitting(*files).effect, Sitting(*files).notes) == (NONE_THERE, ["review-of-other-data"])
    assert evaluate(files, path) == (0, 4)
    assert Sitting(*files, path).say().effect == ALL_SET_ASIDE
    assert Sitting(*save_set(tmp_path / "set"), path).effect == ALL_COUNT


@pytest.mark.parametrize(("indexed", "effect"), [(True, (1, 1, 0)), (False, (0, 0, 2))])
def test_a_version_1_review_without_boxes_counts_only_on_the_very_same_labels(tmp_path, indexed, effect):
    sitting = Sitting(*(files := save_set(tmp_path / "set")))
    as_version_1(sitting, four_verdicts(sitting.review)[1::2], indexed)
    assert Sitting(*files).say().effect == effect
    assert Sitting(*files).effect == effect


def test_a_version_1_review_does_not_bring_back_a_renamed_class(tmp_path):
    sitting = Sitting(*save_set(tmp_path / "set"))
    as_version_1(sitting, four_verdicts(sitting.review))
    renamed = Sitting(*save_set(tmp_path / "set", names=("auto", "van")))
    assert (renamed.effect, corrected(renamed.review).data.classes) == ((-1, 1, 2), ["auto", "van"])


def test_a_version_1_verdict_outlasts_a_sitting_with_a_model_that_lacks_its_class(tmp_path):
    truth, _ = save_set(tmp_path / "set")
    model = write(
        tmp_path / "trucks.csv",
        "filename,class,xmin,ymin,xmax,ymax,score\nframe0.png,truck,150,60,190,90,0.9",
    )
    sitting = Sitting(truth, model)
    entries = [
        Entry(sitting.review.lookup.box_key(False, 0), "missing_label"),
        four_verdicts(Sitting(*save_set(tmp_path / "set")).review)[2],
    ]
    as_version_1(sitting, entries, indexed=False)
    assert Sitting(truth).say().effect == (-1, 0, 1)
    assert Sitting(truth, model).effect == (0, 0, 0)
