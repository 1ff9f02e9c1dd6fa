# A Python sweep between built-in kinds: ridge classifiers of synthetic fractals, cross-validated.
# Needs: python3 -m pip install -r requirements.txt
# Try: fovea run; fovea show results; add 10 to alphas; fovea status; fovea run; python3 read.py
#      fovea show results --runs all --sort test_error; fovea show fit:losses --runs all --png losses.png
version: 1
params:
  alphas: [0.01, 1, 100]
  steps: 200

# What this prints is part of every command's key, so a new NumPy reruns them.
tools: [python3 code/versions.py]

stages:
  images:
    doc: 18 classes of Julia set, 12 images each.
    uses: fractal.quatjul
    with: {size: 96, exemplars: 12}
  equalized:
    uses: image.equalize
    in: {images: images}
  features:
    uses: image.log
    in: {images: equalized}
  folds:
    uses: table.folds
    in: {table: features}
    with: {folds: 3, stratify: class}

  # Each stage names its own script, so editing one script does not rerun the other.
  fit:
    doc: One job for each penalty and held-out fold.
    matrix: {alpha: $alphas, held_out: [0, 1, 2]}
    run: python3 "$script" --alpha "$alpha" --steps "$steps" --held-out "$held_out" "$features" "$model" "$losses"
    with: {steps: $steps}
    in: {script: ./code/fit.py, features: folds}
    out: {model: model.parquet, losses: losses.csv}
  score:
    doc: Inherits both axes from fit, and reads them from $FOVEA_PARAMS instead of from flags.
    run: python3 "$script"
    in: {script: ./code/score.py, features: folds, model: "fit:model"}
    out:
      predictions: predictions.parquet
      metrics: {path: metrics.json, schema: metrics}

  summary:
    doc: The gather stacks every metrics.json, with alpha and held_out as columns.
    uses: table.summarise
    in: {table: {gather: "score:metrics"}}
    with: {by: [alpha, metric]}
  curve:
    uses: figure.lines
    in: {table: summary}
    with: {x: alpha, y: value_mean, error: value_sd, colour: metric, log_x: true, y_label: share misclassified}
  named:
    uses: table.compute
    in: {table: summary}
    with:
      columns:
        study: "'fractals'"
        method: "'ridge_' + text(alpha)"
        paper: float(null)
    publish: false
  results:
    doc: The mean and standard deviation over folds. No paper has figures for these.
    uses: table.select
    in: {table: named}
    with:
      keep: [study, method, metric, value_mean, value_sd, paper]
      rename: {value_mean: value, value_sd: sd}
