"""Stands in for a trained model: a fixed random projection of each vector."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

vectors = pq.ParquetFile(sys.argv[1]).read()["features"].to_numpy()
print(f"embedding {len(vectors)} rows")

embeddings = []
if len(vectors):
    weights = np.random.default_rng(1).standard_normal((16, len(vectors[0])))
    # One row at a time: the last bits of a matrix product can depend on how many rows it has.
    embeddings = [np.tanh((weights * vector).sum(axis=1)) for vector in vectors]

pq.write_table(pa.table({"embedding": pa.array(embeddings, pa.list_(pa.float64()))}), sys.argv[2])
