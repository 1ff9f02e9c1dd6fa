"""Fits principal components with scikit-learn: pca.py FILE COMPONENTS [SOLVER]. Prints their variances."""
import sys

import pyarrow.parquet as pq
from sklearn.decomposition import PCA

features = pq.read_table(sys.argv[1])["features"].combine_chunks()
rows = features.flatten().to_numpy().reshape(len(features), -1)
model = PCA(int(sys.argv[2]), svd_solver=sys.argv[3] if len(sys.argv) > 3 else "auto").fit(rows)
print(*model.explained_variance_)
