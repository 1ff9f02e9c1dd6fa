"""Writes large synthetic tables into the current folder: make.py images|features|rows."""
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

random = np.random.default_rng(1)


def images(count=200_000, group=500):
    def batch(first):
        return pa.table({
            "id": [f"p{i:06}" for i in range(first, first + group)], "score": random.random(group),
            "image": [random.bytes(64 * 64 * 3) for _ in range(group)],
            "height": [64] * group, "width": [64] * group, "dtype": ["uint8"] * group,
        })

    with pq.ParquetWriter("images.parquet", batch(0).schema, use_dictionary=False) as out:
        for first in range(0, count, group):
            out.write_table(batch(first))


def features():
    for name, rows, columns, fall in ("wide", 2000, 4096, 0.5), ("flat", 2000, 4096, 0), ("tall", 20_000, 768, 0.5):
        values = random.normal(size=(rows, columns)) * np.arange(1, columns + 1) ** -float(fall)
        pq.write_table(pa.table({"features": list(values)}), f"{name}.parquet")


def rows(count=5_000_000):
    ids = pa.array(f"img{i:08}" for i in range(count))
    labels = pa.array(["cat", "dog", "bird"]).take(random.integers(0, 3, count))
    x, order = random.random(count), random.permutation(count)
    pq.write_table(pa.table({"id": ids, "label": labels, "x": x}), "a.parquet")
    x[::1000] += 1
    edited = pa.table({"id": ids, "label": labels, "x": x})
    pq.write_table(edited, "b.parquet")
    pq.write_table(edited.take(order), "shuffled.parquet")
    pq.write_table(pa.table({"id": ids, "y": random.random(count), "group": order % 100}).take(order), "labels.parquet")


{"images": images, "features": features, "rows": rows}[sys.argv[1]]()
