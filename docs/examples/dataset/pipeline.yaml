# From a folder of photographs to a released data set, and a classifier's mistakes on it.
# Needs: python3 -m pip install -r requirements.txt
# Try: fovea run --set labels=./synthetic-people.csv --set group=person
#      fovea run --set photos=./YOUR_FOLDER
version: 1
params:
  photos: ./synthetic-portraits # the names of the folders in it are the column label
  labels: [] # or a sheet with a row for each photograph, whose columns are added
  label: label # the column to classify by
  group: id # a column, such as person, whose rows stay in one split

stages:
  photos:
    uses: image.import
    in: {files: $photos, labels: $labels}
    with: {size: 224, channels: 3, draft: true, background: white, formats: all, bad: skip, landmarks: none}
    parts: true
  unique:
    uses: image.dedupe
    in: {images: photos}
    with: {near: true}
  split:
    uses: table.split
    in: {table: unique}
    with: {group: $group, shares: {train: 0.7, val: 0.15, test: 0.15}}
  release:
    uses: dataset.export
    in: {images: split}
    with: {format: huggingface, label: $label}

  embed:
    doc: The script is given only the images that it has not seen. Put your model in it, and add resources such as gpus.
    run: python3 "$code" "$images" "$features"
    in:
      images: {each: split, columns: [image, height, width, dtype]}
      code: ./code/embed.py
    out: {features: {path: features.parquet, schema: features}}
    tools: &versions [python3 -c "import numpy; print(numpy.__version__)"]
  classify:
    doc: It learns from the rows in train, and predicts the others.
    run: python3 "$code" "$features" "$label" "$predictions"
    with: {label: $label}
    in: {features: embed, code: ./code/classify.py}
    out: {predictions: predictions.parquet}
    tools: *versions
  scores:
    uses: evaluate.classes
    in: {table: classify}
    with: {truth: truth}
  confusion:
    uses: figure.heatmap
    in: {table: "scores:confusion"}
    with: {x: predicted, y: truth, title: Rows outside train}

  held-out:
    uses: table.filter
    in: {table: split}
    with: {where: split != 'train'}
    publish: false
  thumbnails:
    doc: New predictions are joined to every part again, so the pictures are made small first.
    uses: image.resize
    in: {images: held-out}
    with: {size: 112}
    publish: false
  wrong:
    uses: table.filter
    in: {table: classify}
    with: {where: predicted != truth}
  pictured:
    uses: table.join
    in: {table: thumbnails, labels: wrong}
    with: {unmatched: drop}
    publish: false
  mistakes:
    uses: figure.sheet
    in: {images: pictured}
    with: {label: [id, predicted], limit: 60, title: "Mistakes: id, and what was predicted"}
