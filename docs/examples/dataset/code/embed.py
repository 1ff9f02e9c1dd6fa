"""Stands in for a model on a GPU: the mean colour of each cell of an 8 x 8 grid."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def embed(row):
    pixels = np.frombuffer(row["image"], row["dtype"]).reshape(row["height"], row["width"], -1)
    side = min(pixels.shape[:2]) // 8
    cells = pixels[: 8 * side, : 8 * side].reshape(8, side, -1).sum(axis=1, dtype="u4").reshape(8, 8, side, -1).sum(axis=2)
    return cells.ravel() / (side * side * np.iinfo(pixels.dtype).max)


batches = pq.ParquetFile(sys.argv[1]).iter_batches(batch_size=64)
features = [embed(row) for batch in batches for row in batch.to_pylist()]
print(f"embedded {len(features)} images")
pq.write_table(pa.table({"features": pa.array(features, pa.list_(pa.float32()))}), sys.argv[2])
