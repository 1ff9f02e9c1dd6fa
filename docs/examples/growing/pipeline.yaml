# A data set that grows: only new or changed photographs are decoded, filtered and embedded.
# Needs: python3 -m pip install -r requirements.txt
# Try: fovea run; add an image to synthetic-faces, or delete one; fovea run; fovea diff embed
version: 1
params:
  photos: ./synthetic-faces

stages:
  images:
    uses: image.import
    in: {files: $photos}
    with: {grey: true, landmarks: none}
    parts: 4 # a few rows to a part, since the sample is small; for real data, write true
  features:
    doc: It works row by row, so it inherits the parts.
    uses: image.log
    in: {images: images}
    with: {pool: [8, 8]}
  embed:
    doc: The script sees only the vectors that it has not seen before.
    run: python3 "$script" "$rows" "$embeddings"
    in:
      script: ./code/embed.py
      rows: {each: features, columns: [features]}
    out: {embeddings: embeddings.parquet}
    tools: [python3 -c "import numpy; print(numpy.__version__)"]
