"""The images being evaluated, with their pictures and sizes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reviewer.core.arrays import Floats, Ints
from reviewer.core.notes import InputError
from reviewer.core.progress import Progress, no_progress
from reviewer.formats.discovery.pictures import Pictures
from reviewer.formats.image_names import without_suffix
from reviewer.formats.labels import Labels
from reviewer.imaging.header import Header, PictureError
from reviewer.imaging.headers import read_headers

GIVE_PICTURES = "Give the folder of pictures with {@images}"


class Catalog:
    """Starts as the ground truth's images, in its order. Headers are read only when a size is asked for."""

    def __init__(self, truth: Labels, pictures: Pictures, progress: Progress) -> None:
        self.names = list(truth.images)
        self.folder = pictures.folder
        self.pictures = list(pictures.of_image)  # below `folder`; None where none was found
        # (n, 2) width and height as the label files state them, or NaN
        self.stated = np.full((len(self.names), 2), np.nan) if truth.sizes is None else truth.sizes.copy()
        self.unlabelled = list(pictures.others)  # pictures nearby that are not among the images
        self.namesakes = list(pictures.namesakes)
        self.unreadable: dict[int, PictureError] = {}  # by image, why its header could not be read
        self._headers: dict[int, Header] = {}
        self._progress = progress
        if truth.pictures_are_images and pictures.dedicated:
            self.add(self.unlabelled, self.unlabelled)
            self.unlabelled = []

    def __len__(self) -> int:
        return len(self.names)

    def add(self, names: Sequence[str], pictures: Sequence[str | None]) -> range:
        """Adds images without objects, and gives their indices."""
        self.names += names
        self.pictures += pictures
        self.stated = np.vstack([self.stated, np.full((len(names), 2), np.nan)])
        return range(len(self) - len(names), len(self))

    def path(self, image: int) -> Path | None:
        picture = self.pictures[image]
        return None if picture is None else self.folder / picture

    def header(self, image: int) -> Header | None:
        if image not in self._headers:
            self._measure([image], no_progress)
        return self._headers.get(image)

    def _measure(self, images: Sequence[int], progress: Progress) -> None:
        """Reads the headers that have not been tried yet."""
        new = [image for image in images if image not in self._headers and image not in self.unreadable]
        paths = {image: path for image in new if (path := self.path(image))}
        for image, found in zip(
            paths, read_headers([*paths.values()], "Measuring pictures", progress), strict=True
        ):
            if isinstance(found, PictureError):
                self.unreadable[image] = found
            else:
                self._headers[image] = found

    def sizes(self, needed: Ints, from_pictures: bool = False) -> Floats:
        """The size of every image, or NaN. Those in `needed` are measured where no file states theirs."""
        sizes = self.stated.copy()
        if any(self.pictures):
            wanted = np.bincount(needed, minlength=len(self)) > 0
            missing = np.flatnonzero(wanted & (from_pictures | np.isnan(sizes[:, 0]))).tolist()
            self._measure(missing, self._progress)
            for image in missing:
                if header := self._headers.get(image):
                    sizes[image] = header.upright_size
        return sizes

    def no_size(self, image: int, labels: Path) -> InputError:
        """The error for an image whose size the boxes in `labels` need."""
        name, path = self.names[image], self.path(image)
        if error := self.unreadable.get(image):
            template = (
                "the size of image {name} is needed to put boxes in its pixels, but {picture} cannot be "
                "read: {error}"
            )
            return InputError("unreadable-picture", template, labels, name=name, picture=path, error=error)
        template = (
            "the size of image {name} is needed to put boxes in its pixels, but its picture was not found"
        )
        return InputError("no-size", template, labels, remedy=GIVE_PICTURES, name=name)

    def order(self) -> list[int]:
        """The images by name. Suffixes are left out, so that the order is the same for every format."""
        stems = [without_suffix(name) for name in self.names]
        return sorted(range(len(self)), key=stems.__getitem__)

    def shown_names(self) -> list[str]:
        """Unique names, with the picture's suffix where the ground truth has only a stem."""
        names = [
            name + picture[len(without_suffix(picture)) :]
            if picture and without_suffix(name) == name
            else name
            for name, picture in zip(self.names, self.pictures, strict=True)
        ]
        if len(set(names)) < len(names):
            taken: set[str] = set()
            for index, name in enumerate(names):
                while names[index] in taken:
                    names[index] = f"{name} ({index + 1})" if names[index] == name else names[index] + "'"
                taken.add(names[index])
        return names
