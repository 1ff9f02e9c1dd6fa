"""Remakes the synthetic faces and heads in this folder. Needs fovea on PATH, NumPy and pyarrow."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

PIPELINE = """
stages:
  sitters: {uses: head.sample, with: {count: 30, seed: 2, pose: 1.5}}
  faces: {uses: head.render, in: {traits: sitters}, with: {size: 128, span: 220, colour: false}}
  people: {uses: head.sample, with: {count: 4}}
  heads: {uses: head.mesh, in: {traits: people}, with: {detail: 0.5, hair: false}}
"""

PLY_HEADER = """ply
format binary_little_endian 1.0
comment A synthetic head, from Fovea's head.mesh
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face {}
property list uchar ushort vertex_indices
end_header
"""

CELL = 3.5  # in millimetres; the vertices in one cell are merged, which halves the files


def write_faces(project, folder):
    subprocess.run(["fovea", "-C", project, "export", "faces", f"{folder}/"], check=True)
    (folder / "labels.csv").unlink()
    rows = pq.read_table(project / "data/out/faces/images.parquet").to_pylist()
    for picture, row in zip(sorted(folder.glob("*.png")), rows, strict=True):
        points = np.reshape(row["landmarks"], (-1, 2)) + 1  # .pts counts from 1
        lines = "".join(f"{x:.1f} {y:.1f}\n" for x, y in points)
        picture.with_suffix(".pts").write_text(f"version: 1\nn_points: {len(points)}\n{{\n{lines}}}\n")


def write_heads(project, folder):
    rows = pq.read_table(project / "data/out/heads/meshes.parquet").to_pylist()

    def triples(row, column, dtype):
        return np.frombuffer(row[column], dtype).reshape(-1, 3)

    # The first head decides which vertices are merged in all, so that they stay in correspondence.
    cells = np.round(triples(rows[0], "vertices", "<f4") / CELL).astype(int)
    _, merged, sizes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    corners = merged[triples(rows[0], "triangles", "<u4")]
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    faces = np.empty(len(corners), [("count", "u1"), ("corners", "<u2", 3)])
    faces["count"], faces["corners"] = 3, corners

    def means(values):
        return np.stack([np.bincount(merged, column) / sizes for column in values.T], axis=1)

    folder.mkdir(parents=True)
    for row in rows:
        vertices = np.empty(len(sizes), [("place", "<f4", 3), ("colour", "u1", 3)])
        vertices["place"], vertices["colour"] = means(triples(row, "vertices", "<f4")), means(triples(row, "colours", "u1"))
        header = PLY_HEADER.format(len(vertices), len(faces)).encode()
        (folder / f"{row['id']}.ply").write_bytes(header + vertices.tobytes() + faces.tobytes())


here = Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as scratch:
    project = Path(scratch)
    (project / "pipeline.yaml").write_text(PIPELINE)
    subprocess.run(["fovea", "-C", project, "run"], check=True)
    for write, folder in (write_faces, here / "photos/synthetic-faces"), (write_heads, here / "scans/synthetic-heads"):
        shutil.rmtree(folder, ignore_errors=True)
        write(project, folder)
