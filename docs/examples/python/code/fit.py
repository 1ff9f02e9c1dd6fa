"""Fits a ridge classifier to all folds but one. It knows nothing of Fovea."""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--alpha", type=float, required=True, help="the penalty on the squared weights")
parser.add_argument("--steps", type=int, required=True, help="the most steps to train for")
parser.add_argument("--held-out", type=int, required=True, help="the fold to leave out")
parser.add_argument("features", help="Parquet file with the columns features, class and fold")
parser.add_argument("model", help="Parquet file to write, with a row for each class")
parser.add_argument("losses", help="CSV file to write, with the loss after each step")
args = parser.parse_args()

table = pq.ParquetFile(args.features).read()
training = np.array(table["fold"].to_pylist()) != args.held_out
x = np.array(table["features"].to_pylist())[training]
labels = np.array(table["class"].to_pylist())[training]

classes = np.unique(labels)
targets = (labels[:, None] == classes).astype(float)
mean, sd = x.mean(axis=0), x.std()
z = (x - mean) / sd

# Conjugate gradients on (z'z + alpha I) w = z'targets, for all classes at once.
gram = z.T @ z + args.alpha * np.eye(z.shape[1])
weights = np.zeros((z.shape[1], len(classes)))
direction = residual = z.T @ targets
with open(args.losses, "w") as losses:
    print("step,loss", file=losses)
    for step in range(1, args.steps + 1):
        size, curved = (residual**2).sum(axis=0), gram @ direction
        if size.min() < 1e-20:
            break
        rate = size / (direction * curved).sum(axis=0)
        weights, residual = weights + rate * direction, residual - rate * curved
        direction = residual + (residual**2).sum(axis=0) / size * direction
        error = z @ weights + targets.mean(axis=0) - targets
        print(step, ((error**2).sum() + args.alpha * (weights**2).sum()) / len(z), sep=",", file=losses)

weights /= sd
bias = targets.mean(axis=0) - mean @ weights

pq.write_table(pa.table({"class": classes, "weights": weights.T.tolist(), "bias": bias}), args.model)
