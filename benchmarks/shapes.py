"""Drifting data of four shapes, from narrow to wide, as a CSV file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv


class DataShape(NamedTuple):
    numeric: int
    categories: tuple[int, ...]  # how many each nominal feature has
    classes: int
    rows: int

    def write(self, path: Path, rows: int) -> None:
        """Each class has a centre and favourite categories, and all of them move half way."""
        random = np.random.default_rng(1)
        labels = random.integers(self.classes, size=rows)
        cluster = labels + self.classes * (np.arange(rows) >= rows // 2)
        columns: dict[str, np.ndarray] = {}
        for feature in range(self.numeric):
            centres = random.normal(0, 2 / self.numeric**0.5, 2 * self.classes)
            columns[f"x{feature}"] = random.normal(centres[cluster]).round(5)
        for feature, count in enumerate(self.categories):
            favourites = random.integers(count, size=2 * self.classes)
            ranks = (count ** random.random(rows)).astype(int) - 1
            names = np.char.add("v", np.arange(count).astype(str))
            columns[f"c{feature}"] = names[(favourites[cluster] + ranks) % count]
        columns["class"] = np.char.add("k", labels.astype(str))
        pyarrow.csv.write_csv(pa.table(columns), path)


SHAPES = {
    "narrow": DataShape(3, (), 2, 400_000),
    "classes": DataShape(20, (), 40, 60_000),
    "categories": DataShape(4, (3, 10, 50, 300, 5000), 2, 150_000),
    "wide": DataShape(500, (), 4, 10_000),
}
