doc: The heart of study.ldr, light enough to sweep. A network that learns the classes meets five controls.
inputs:
  features: {schema: features}
params:
  hidden: 5
outputs:
  measures: measures

stages:
  samples:
    uses: ldr.design
    in: {features: inputs:features}
    with: {grid: [row, col]}
  training:
    uses: table.filter
    in: {table: samples}
    with: {where: split == 'train'}

  network:
    uses: mlp.fit
    matrix:
      method:
        cases:
          mlp: {scale: each, trials: 10, hidden: $hidden, min_accuracy: 0.8, min_accepted: 0}
          untrained: {scale: each, trials: 10, hidden: $hidden, min_accuracy: 0, epochs: 0}
    in: {features: training}
    with: $method
  hidden:
    uses: mlp.apply
    in: {model: network, features: samples}
  scaling:
    uses: scale.fit
    in: {features: training}
  scaled:
    uses: scale.apply
    matrix:
      rows: {cases: {training: training, all: samples}}
    in: {model: scaling, features: $rows}
  pca:
    uses: pca.fit
    in: {features: scaled/rows=training}
    with: {components: 5}
  scores:
    uses: pca.apply
    in: {model: pca, features: scaled/rows=all}
  discriminants:
    uses: lda.project
    in: {train: scaled/rows=training, features: scaled/rows=all}
    with: {components: $hidden}

  side:
    uses: table.filter
    matrix:
      method:
        cases:
          {mlp: hidden/method=mlp, lda: discriminants, untrained: hidden/method=untrained, pca: scores, scaled: scaled/rows=all, raw: samples}
      side: [train, test]
    in: {table: $method}
    with: {where: "split == '${side}'"}
  transfer:
    uses: evaluate.transfer
    in: {train: side/side=train, test: side/side=test}
    with: {label: dichotomy}
  distances:
    uses: embedding.distances
    in: {features: side/side=test}
  layout:
    uses: evaluate.layout
    in: {distances: distances}
    with: {grid: [col, row]}
  both:
    uses: table.filter
    in: {table: [{gather: transfer}, {gather: layout}]}
    with: {where: "metric in ['dichotomy_error', 'grid_spearman']"}
  means:
    uses: table.summarise
    in: {table: both}
    with: {by: [method, metric], statistics: mean}
  measures:
    uses: table.select
    in: {table: means}
    with: {rename: {value_mean: value}}
