"""Fits a ridge classifier to the rows in train, and predicts the classes of the others."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

source, label, target = sys.argv[1:]
table = pa.concat_tables(pq.ParquetFile(part).read() for part in sorted(Path(source).glob("*.parquet")))
if label in table.column_names:
    truth = np.array(["" if value is None else str(value) for value in table[label].to_pylist()])
elif label == "label" and label not in map(str.lower, table.column_names):
    print("the photographs have no labels, so there is only one class")
    truth = np.full(len(table), "unlabelled")
else:
    sys.exit(f"there is no column {label}; add --set label= and one of {', '.join(table.column_names)}")

in_train = np.array(table["split"].to_pylist()) == "train"
taught, tested = in_train & (truth != ""), ~in_train & (truth != "")
if not taught.any():
    sys.exit("no row in train has a label; add photographs, or choose another column with --set label=")

x = np.stack(table["features"].to_numpy()).astype(float)
x -= x[taught].mean(axis=0)
classes, numbers = np.unique(truth[taught], return_inverse=True)
sums = np.zeros((len(classes), x.shape[1]))
np.add.at(sums, numbers, x[taught])
weights = np.linalg.solve(x[taught].T @ x[taught] + np.eye(x.shape[1]), sums.T)
predicted = classes[(x[tested] @ weights + np.bincount(numbers) / len(numbers)).argmax(axis=1)]

columns = {"id": table["id"].filter(tested), "truth": pa.array(truth[tested], pa.string()), "predicted": pa.array(predicted, pa.string())}
pq.write_table(pa.table(columns), target)
