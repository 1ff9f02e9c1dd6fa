# Intrator & Edelman (1997): which way of reducing labelled features to a few dimensions serves
# a new task, and keeps the classes in their true arrangement?
version: 1

inputs:
  features: {schema: features}

params:
  # Columns of the input; ldr.design says what stands in for those that are left empty.
  label: class
  grid: []
  split: ""
  dichotomy: ""

  scale: each             # of the networks' inputs
  trials: 10
  min_accuracy: 0.8
  hidden: 5               # of mlp, mlp_dichotomy and untrained
  components: 5           # of pca
  dichotomy_rate: 0.5
  dichotomy_epochs: 500
  deep_autoencoder_rate: 0.1
  deep_autoencoder_epochs: 1500
  rbf_centres: "true"     # an expression that picks among the training rows
  rbf_ridge: 0
  transfer_width: 0.25
  restarts: 20            # of MDS
  format: svg

outputs:
  results: results
  claims: claims
  models: network:model
  representations: representation
  configurations: configuration:configuration
  figure: overview

# A method whose trials all fail, or whose labels need a grid that is not known, has no rows from there on.
x-network: &network {scale: $scale, trials: $trials, min_accuracy: $min_accuracy, min_accepted: 0}
x-autoencoder: &autoencoder {<<: *network, labels: [], rate: 0.1, decay: 0.0001}
x-bottleneck: &bottleneck {<<: *network, hidden: [30, 2, 18], linear: 2, rate: 0.1, epochs: 1500}
x-deep: &deep {<<: *autoencoder, hidden: [30, 2, 30], linear: 2, epochs: 1500}
x-map: &map {colour: group, marker: group, label: class, join: [row, col], x_label: "", y_label: "", share: none, format: $format}

x-unsupervised: &unsupervised [raw, scaled, pca, untrained, autoencoder]
x-error: &error {measure: dichotomy_error, better: lower}
x-grid: &grid {measure: single_grid_spearman, better: higher}

stages:
  samples:
    uses: ldr.design
    in: {features: inputs:features}
    with: {label: $label, grid: $grid, split: $split, dichotomy: $dichotomy}
  training:
    uses: table.filter
    in: {table: samples}
    with: {where: split == 'train'}
    publish: false

  # Extractors, fitted to the training rows and applied to all.
  network:
    uses: mlp.fit
    in: {features: training}
    with: $method
    matrix:
      method:
        cases:
          untrained: {<<: *network, hidden: $hidden, epochs: 0, min_accuracy: 0}
          mlp: {<<: *network, hidden: $hidden}
          mlp_dichotomy: {<<: *network, hidden: $hidden, labels: dichotomy, rate: $dichotomy_rate, epochs: $dichotomy_epochs}
          bottleneck: *bottleneck
          hierarchy: {<<: *network, labels: [class, row], weights: [1, 0.1]}
          rows_columns: {<<: *network, labels: [col, row], weights: [0.75, 1]}
          columns: {<<: *network, labels: [col, row], weights: [1, 0.05]}
          half: {<<: *network, labels: familiar, hidden: 9}
          all_labels: {<<: *network, labels: sample, epochs: 2000}
          autoencoder: *autoencoder
          deep_autoencoder: {<<: *deep, rate: $deep_autoencoder_rate, epochs: $deep_autoencoder_epochs}
  hidden:
    uses: mlp.apply
    in: {model: network, features: samples}
    publish: false
  centres:
    uses: table.filter
    in: {table: training}
    with: {where: $rbf_centres}
    publish: false
  rbf:
    uses: rbf.fit
    in: {features: training, centres: centres}
    with: {label: $method.label, ridge: $method.ridge, scale: $scale}
    matrix:
      method:
        cases:
          rbf: {label: class, ridge: $rbf_ridge}
          rbf_dichotomy: {label: dichotomy, ridge: $rbf_ridge}
          rbf_with_ridge: {label: class, ridge: 1}
  responses:
    uses: rbf.apply
    in: {model: rbf, features: samples}
    publish: false
  scaling:
    uses: scale.fit
    in: {features: training}
  scaled:
    uses: scale.apply
    in: {model: scaling, features: $rows}
    matrix:
      rows: {cases: {training: training, all: samples}}
    publish: false
  pca:
    uses: pca.fit
    in: {features: scaled/rows=training}
  scores:
    uses: pca.apply
    in: {model: pca, features: scaled/rows=all}
    publish: false
  leading:
    uses: features.slice
    in: {features: scores}
    with: {limit: $components}
    publish: false
  discriminants:
    uses: lda.project
    in: {train: scaled/rows=training, features: scaled/rows=all}
    with: {components: $hidden}
    publish: false
  representation:
    uses: table.concat
    in: {tables: $method}
    matrix:
      method:
        cases:
          raw: samples
          pca: leading
          untrained: hidden/method=untrained
          mlp: hidden/method=mlp
          mlp_dichotomy: hidden/method=mlp_dichotomy
          bottleneck: hidden/method=bottleneck
          hierarchy: hidden/method=hierarchy
          rows_columns: hidden/method=rows_columns
          columns: hidden/method=columns
          half: hidden/method=half
          all_labels: hidden/method=all_labels
          autoencoder: hidden/method=autoencoder
          deep_autoencoder: hidden/method=deep_autoencoder
          rbf: responses/method=rbf
          rbf_dichotomy: responses/method=rbf_dichotomy
          rbf_with_ridge: responses/method=rbf_with_ridge
          scaled: scaled/rows=all
          lda: discriminants

  # Evaluation, on the test rows.
  train:
    uses: table.filter
    in: {table: representation}
    with: {where: split == 'train'}
    publish: false
  test:
    uses: table.filter
    in: {table: representation}
    with: {where: split == 'test'}
    publish: false
  transfer:
    uses: evaluate.transfer
    in: {train: train, test: test}
    with: {label: dichotomy, width: $transfer_width}
  nearest:
    uses: evaluate.nearest
    in: {train: train, test: test}
  distances:
    uses: embedding.distances
    in: {features: test}
  layout:
    uses: evaluate.layout
    in: {distances: distances}
    with: {grid: [col, row]}
  order:
    doc: One net at a time, where layout takes their average.
    uses: evaluate.order
    in: {features: test}
    with: {prefix: single_}
  unseen:
    uses: table.filter
    in: {table: test}
    with: {where: is_null(familiar)}
    publish: false
  unseen-order:
    doc: Among the classes that half was not taught.
    uses: evaluate.order
    in: {features: unseen}
    with: {prefix: unseen_}
    publish: false
  unseen-grid:
    uses: table.filter
    in: {table: {gather: unseen-order}}
    with: {where: metric == 'unseen_grid_spearman'}
    publish: false
  mds:
    uses: embedding.mds
    in: {distances: distances}
    with: {restarts: $restarts}
  configuration:
    uses: embedding.procrustes
    in: {features: mds}
    with: {onto: [col, row]}

  # Two dimensions without MDS: the bottleneck's own, and those of a second bottleneck
  # that is trained on the first trial of another representation (Figures 8, 9 and 14).
  viewed:
    uses: mlp.apply
    in: {model: $view.of, features: samples}
    with: {trials: 1}
    matrix:
      view:
        cases:
          mlp_via_bottleneck: {of: network/method=mlp, through: {<<: *bottleneck, scale: together}}
          bottleneck_via_autoencoder: {of: network/method=bottleneck, through: {<<: *deep, scale: together}}
    publish: false
  viewed-rows:
    uses: table.filter
    in: {table: viewed}
    with: {where: "split == '${side}'"}
    matrix: {side: [train, test]}
    publish: false
  visualiser:
    uses: mlp.fit
    in: {features: viewed-rows/side=train}
    with: $view.through
  visualised:
    uses: mlp.apply
    in: {model: visualiser, features: viewed-rows/side=test}
    publish: false
  plane:
    uses: embedding.procrustes
    in: {features: $method}
    with: {onto: [col, row]}
    matrix:
      method:
        cases:
          bottleneck_procrustes: test/method=bottleneck
          mlp_via_bottleneck: visualised/view=mlp_via_bottleneck
          bottleneck_via_autoencoder: visualised/view=bottleneck_via_autoencoder
  plane-distances:
    uses: embedding.distances
    in: {features: plane}
    publish: false
  plane-layout:
    uses: evaluate.layout
    in: {distances: plane-distances}
    with: {grid: [col, row]}

  # How hard the data are: their spectrum, and how far 13 components are from lying in a plane.
  data-pca:
    uses: pca.fit
    in: {features: samples}
  data-scores:
    uses: pca.apply
    in: {model: data-pca, features: samples}
    publish: false
  data-leading:
    uses: features.slice
    in: {features: data-scores}
    with: {limit: 13}
    publish: false
  data-distances:
    uses: embedding.distances
    in: {features: data-leading}
    publish: false
  data-mds:
    uses: embedding.mds
    in: {distances: data-distances}
    with: {restarts: $restarts}
  data-components:
    uses: table.filter
    in: {table: data-pca:spectrum}
    with: {where: "component in [2, 5, 13]"}
    publish: false
  data-variance:
    uses: table.compute
    in: {table: data-components}
    with:
      columns: {metric: "'variance_' + text(component)", value: cumulative_share}
    publish: false
  difficulty:
    uses: table.concat
    in: {tables: [data-variance, data-mds:metrics]}
    with:
      labels: {method: data}
    publish: false

  summary:
    uses: table.summarise
    in:
      table:
        - difficulty
        - {gather: transfer}
        - {gather: layout}
        - {gather: plane-layout}
        - {gather: mds:metrics}
        - {gather: configuration:metrics}
        - {gather: plane:metrics}
        - {gather: nearest}
        - {gather: network:metrics}
        - {gather: order}
        - unseen-grid
    with: {by: [method, metric], statistics: [mean, sd]}
    publish: false
  by-method:
    uses: table.sort
    in: {table: summary}
    with: {by: method}
    publish: false
  results:
    doc: The mean and sd over trials of each method's metrics.
    uses: table.select
    in: {table: by-method}
    with:
      rename: {value_mean: value, value_sd: sd}

  task-nearest:
    doc: The new task again, with a classifier that has no width to get wrong.
    uses: evaluate.nearest
    in: {train: train, test: test}
    with: {label: dichotomy}
    publish: false
  task-errors:
    uses: table.compute
    in: {table: {gather: task-nearest}}
    with: {columns: {metric: "'dichotomy_nearest_error'"}}
    publish: false
  claims:
    doc: Each of the paper's claims, beside its strongest control.
    uses: evaluate.claims
    in: {metrics: [{gather: transfer}, {gather: layout}, {gather: order}, unseen-grid, task-errors]}
    with:
      missing: skip
      claims:
        - {<<: *error, claim: labels serve a new task, method: mlp, controls: *unsupervised}
        - {<<: *error, claim: and do so for a nearest neighbour, method: mlp, controls: *unsupervised, measure: dichotomy_nearest_error}
        - {<<: *grid, claim: labels recover the grid, method: mlp, controls: *unsupervised, measure: grid_spearman}
        - {<<: *grid, claim: one net recovers the grid, method: mlp, controls: *unsupervised}
        - {<<: *grid, claim: one net orders the rows, method: mlp, controls: *unsupervised, measure: single_row_spearman}
        - {<<: *grid, claim: one net orders the columns, method: mlp, controls: *unsupervised, measure: single_column_spearman}
        - {<<: *grid, claim: a net beats discriminants, method: mlp, controls: lda}
        - {<<: *grid, claim: many labels beat two, method: mlp, controls: mlp_dichotomy}
        - {<<: *error, claim: two labels serve their own task, method: mlp_dichotomy, controls: mlp, needs: -0.05}
        - {<<: *error, claim: labels must ignore the nuisance, method: mlp, controls: all_labels}
        - {<<: *grid, claim: a bottleneck recovers the grid, method: bottleneck, controls: [raw, scaled, pca, untrained, deep_autoencoder]}
        - {<<: *grid, claim: weights steer the layout, method: rows_columns, controls: columns, measure: single_row_spearman}
        - {<<: *grid, claim: half the classes place the rest, method: half, controls: *unsupervised, measure: unseen_grid_spearman}
        - {<<: *grid, claim: an RBF net recovers the grid, method: rbf, controls: *unsupervised}
        - {<<: *grid, claim: so does one with a ridge, method: rbf_with_ridge, controls: *unsupervised}

  variance-figure:
    uses: figure.lines
    in: {table: data-pca:spectrum}
    with: {x: component, y: cumulative_share, x_label: principal components, y_label: share of the variance, y_range: [0, 1], format: $format}
  method-figure:
    uses: figure.scatter
    in: {table: configuration}
    with: *map
  plane-figure:
    uses: figure.scatter
    in: {table: {gather: plane}}
    with: {<<: *map, panel: method}
  overview:
    uses: figure.scatter
    in: {table: {gather: configuration}}
    with: {<<: *map, panel: method, wrap: 3}
