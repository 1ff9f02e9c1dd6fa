# Twelve kinds around a circle, and a nuisance that varies within each.
version: 1
stages:
  rows:
    uses: table.grid
    with:
      columns: [{name: kind, count: 12}, {name: view, count: 7}]
  measured:
    uses: table.compute
    in: {table: rows}
    with:
      columns: {a: cos(kind / 2), b: sin(kind / 2), c: cos(kind), nuisance: view / 2}
  features:
    uses: table.features
    in: {table: measured}
    with: {columns: [a, b, c, nuisance]}
  ldr:
    uses: study.ldr
    in: {features: features}
    with: {label: kind, trials: 2, restarts: 1, hidden: 1, min_accuracy: 0.95}
