"""Remakes the synthetic faces, portraits and heads in this folder. Needs fovea on PATH, NumPy, pyarrow and Pillow."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

PIPELINE = """
stages:
  sitters: {uses: head.sample, with: {count: 30, seed: 2, pose: 1.5}}
  faces: {uses: head.render, in: {traits: sitters}, with: {size: 128, span: 220, colour: false}}
  models: {uses: head.sample, with: {count: 24, seed: 3, pose: 5}}
  views: {uses: table.literal, with: {columns: [facing, turn], rows: [[left, -25], [ahead, 0], [right, 25]]}}
  sittings: {uses: table.grid, with: {columns: [{name: id, count: 24}, {name: turn, from: -25, to: 25, step: 25}]}}
  named: {uses: table.join, in: {table: sittings, labels: views}, with: {on: turn}}
  traits: {uses: table.compute, in: {table: models}, with: {columns: {id: index()}}}
  seated: {uses: table.join, in: {table: named, labels: traits}}
  turned: {uses: table.compute, in: {table: seated}, with: {columns: {yaw: yaw + turn}}}
  portraits: {uses: head.render, in: {traits: turned}, with: {size: 256, span: 280}}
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


def write_portraits(project, folder):
    """Three of each person, by the way they face. One is then copied, one copied smaller, and one cut short."""
    sheet = ["file,person"]

    def save(name, person, picture, **options):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(folder / name, optimize=True, **options)
        sheet.append(f"{name},person-{person}")

    for row in pq.read_table(project / "data/out/portraits/images.parquet").to_pylist():
        picture = Image.frombytes("RGB", (256, 256), row["image"]).crop((16, 0, 240, 256))
        name = f"{row['facing']}/{row['id']:02}"
        save(f"{name}.jpg", row["id"], picture)
        if name == "ahead/03":
            save(f"{name}_copy.jpg", row["id"], picture)
        elif name == "left/07":
            save(f"{name}_small.jpg", row["id"], picture.reduce(2), quality=60)
    cut = folder / "right/11.jpg"
    cut.write_bytes(cut.read_bytes()[:2000])
    (folder.parent / "synthetic-people.csv").write_text("\n".join(sheet) + "\n")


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
    samples = {"photos/synthetic-faces": write_faces, "dataset/synthetic-portraits": write_portraits, "scans/synthetic-heads": write_heads}
    for folder, write in samples.items():
        shutil.rmtree(here / folder, ignore_errors=True)
        write(project, here / folder)
