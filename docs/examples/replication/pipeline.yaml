# Where the claims of the two papers start and stop holding, on synthetic data. It takes a few minutes.
#   fovea run
#   fovea show claims --limit 200     # or: fovea report
version: 1

params:
  extents: [0.25, 0.5, 1, 2]                    # of the grid of heads, in standard deviations
  seeds: [101, 102, 103, 104, 105]              # each gives nine other people
  strengths: [0.001, 0.002, 0.005, 0.01, 0.02]  # of the fractals' nuisance
  sizes: [1, 2, 3, 5, 10, 20]                   # φ and ψ
  separations: [0, 0.5, 1, 2]                   # of the two populations of faces

x-blind: &blind [raw, scaled, pca, untrained]   # the controls that never see a label
x-claims: &claims
  - {claim: labels serve a new task, measure: dichotomy_error, better: lower, method: mlp, controls: *blind}
  - {claim: labels recover the grid, measure: grid_spearman, better: higher, method: mlp, controls: *blind}
  - {claim: averaged nets beat discriminants, measure: grid_spearman, better: higher, method: mlp, controls: lda}

stages:
  # Intrator & Edelman, on heads. The smaller the grid, the more a turn of the head outweighs its shape.
  people:
    uses: head.sample
    matrix: {seed: $seeds}
    with: {count: 9, seed: $seed}
    publish: false
  meshes: {uses: head.mesh, in: {traits: people}, with: {hair: false}, publish: false}
  grid:
    uses: mesh.grid
    matrix: {extent: $extents}
    in: {meshes: meshes}
    with: {extent: $extent}
    publish: false
  views:
    uses: mesh.render
    in: {meshes: grid}
    with: {yaw: [-9, -6, -3, 0, 3, 6, 9], ambient: 0.3, diffuse: 0.85, specular: 0.12}
    publish: false
  cropped: {uses: image.crop, in: {images: views}, publish: false}
  head-features: {uses: image.log, in: {images: cropped}, with: {size: 11, sigma: 0.9, pool: [49, 16]}, publish: false}
  heads: {uses: ./contest.yaml, in: {features: head-features}, with: {hidden: 13}, publish: false}
  head-claims:
    doc: At each extent, with the spread over sets of people.
    uses: evaluate.claims
    in: {metrics: {gather: heads, over: [seed]}}
    with: {claims: *claims, over: seed}
  head-ranges:
    uses: table.summarise
    in: {table: {gather: heads}}
    with: {by: [extent, method, metric], statistics: [median, min, max]}
  head-leads:
    doc: Is the net far ahead on every set of people?
    uses: evaluate.claims
    in: {metrics: heads}
    with:
      claims:
        - {claim: the net errs far less, measure: dichotomy_error, better: lower, method: mlp, controls: *blind, needs: 0.25}
        - {claim: the net orders far better, measure: grid_spearman, better: higher, method: mlp, controls: *blind, needs: 0.25}
  head-medians:
    uses: table.select
    in: {table: head-ranges}
    with: {rename: {value_median: value}}
    publish: false
  typical:
    uses: table.filter
    matrix: {extent: [0.5]}
    in: {table: head-medians}
    with: {where: "extent == ${extent}"}
    publish: false
  head-bounds:
    doc: Is it good on a typical set?
    uses: evaluate.claims
    in: {metrics: typical}
    with:
      claims:
        - {claim: the median error is at most 0.03, measure: dichotomy_error, better: lower, method: mlp, bound: 0.03, needs: 0}
        - {claim: the median order is at least 0.85, measure: grid_spearman, better: higher, method: mlp, bound: 0.85, needs: 0}
  head-figure:
    uses: figure.lines
    in: {table: {gather: heads}}
    with: {x: extent, y: value, colour: method, group: seed, panel: metric, log_x: true, y_label: "", title: "Heads: a line for each set of people"}

  # On fractals, with a departure from the paper. Its images of a class differ in ck, which moves them along the rows of the
  # grid itself. Here ck is fixed, and the slice through the set moves instead, which is independent of the grid.
  design:
    uses: table.grid
    with: {columns: [{name: row, count: 3}, {name: col, count: 6}, {name: exemplar, count: 7}]}
    publish: false
  sets:
    uses: table.compute
    matrix:
      centre: {cases: {a: {c1: -0.765, cj: 0.123}, b: {c1: -0.725, cj: 0.103}, c: {c1: -0.755, cj: 0.133}}}
      strength: $strengths
    in: {table: design}
    with:
      columns:
        class: 6 * row + col
        c1: "${centre.c1} + 0.04 * (col - 2.5)"
        cj: "${centre.cj} + 0.07 * (row - 1)"
        zk: "0.3 + ${strength} * (exemplar - 3)"
    publish: false
  drawn: {uses: fractal.quatjul, in: {parameters: sets}, with: {ck: 0.05}, publish: false}
  equalized: {uses: image.equalize, in: {images: drawn}, with: {dtype: float32}, publish: false}
  fractal-features: {uses: image.log, in: {images: equalized}, with: {size: 9, sigma: 0.6}, publish: false}
  fractals: {uses: ./contest.yaml, in: {features: fractal-features}, publish: false}
  fractal-claims:
    doc: At each strength, with the spread over centres.
    uses: evaluate.claims
    in: {metrics: {gather: fractals, over: [centre]}}
    with: {claims: *claims, over: centre}
  fractal-bounds:
    doc: Is the net good, where both controls are bad?
    uses: evaluate.claims
    in: {metrics: fractals}
    with:
      claims:
        - {claim: the net errs on at most 0.1, measure: dichotomy_error, better: lower, method: mlp, bound: 0.1, needs: 0}
        - {claim: pca errs on at least 0.3, measure: dichotomy_error, better: higher, method: pca, bound: 0.3, needs: 0}
        - {claim: an untrained net errs on at least 0.3, measure: dichotomy_error, better: higher, method: untrained, bound: 0.3, needs: 0}
  fractal-figure:
    uses: figure.lines
    in: {table: {gather: fractals}}
    with:
      {x: strength, y: value, colour: method, group: centre, panel: metric, log_x: true, y_label: "",
       title: "Fractals with an independent nuisance, unlike the paper's: a line for each centre"}

  # Dayan, on faces from two populations. At a separation of 0 they are one.
  traits:
    uses: head.sample
    matrix: {separation: $separations}
    with: {count: 190, seed: 2, pose: 1.5, separation: $separation}
    publish: false
  portraits: {uses: head.render, in: {traits: traits}, with: {size: 100, span: 220, colour: false}, publish: false}
  faces: {uses: study.multilinear, in: {images: portraits}, with: {class: class, sizes: $sizes}, publish: false}
  size-means:
    uses: table.summarise
    in: {table: "faces/separation=1:sizes"}
    with: {by: [metric, method, phi]}
  size-figure:
    uses: figure.lines
    in: {table: size-means}
    with: {x: phi, y: value_mean, error: value_sd, panel: metric, log_x: true, x_label: φ, y_label: error over five folds}

  dealt: {uses: table.folds, in: {table: "faces:codes"}, with: {folds: 5, column: dealt}, publish: false}
  side:
    uses: table.filter
    matrix:
      fold: {from: 0, to: 4}
      side: {cases: {train: "!=", test: "=="}}
    in: {table: dealt}
    with: {where: "dealt ${side} ${fold}"}
    publish: false
  mixture:
    uses: multilinear.em
    matrix: {method: {cases: {two_clusters: 2, one_cluster: 1}}}
    in: {features: side/side=train}
    with: {classes: $method}
    publish: false
  sorted: {uses: multilinear.classify, in: {model: mixture, features: side/side=test}, publish: false}
  agreement:
    doc: Of the clusters that EM gives to faces that it was not fitted to, with their true populations.
    uses: cluster.agreement
    in: {table: sorted}
    with: {columns: [class, cluster]}
    publish: false
  cluster-claims:
    uses: evaluate.claims
    in: {metrics: [{gather: agreement, over: [fold, method]}, {gather: "sorted:metrics", over: [fold, method]}]}
    with:
      over: fold
      claims:
        - {claim: EM finds the populations, measure: adjusted_rand_index, better: higher, method: two_clusters, bound: 0.95, needs: 0}
        - {claim: two clusters explain new faces, measure: log_likelihood, better: higher, method: two_clusters, controls: one_cluster}

  swept:
    uses: table.compute
    matrix:
      sweep:
        cases:
          heads: {claims: {gather: head-claims}, x: extent, log: true}
          fractals: {claims: {gather: fractal-claims}, x: strength, log: true}
          faces: {claims: {gather: cluster-claims}, x: separation, log: false}
    in: {table: $sweep.claims}
    with: {columns: {surplus: margin - needs}}
    publish: false
  margins:
    uses: figure.lines
    in: {table: swept}
    with:
      {x: $sweep.x, log_x: $sweep.log, y: surplus, error: spread, panel: claim, wrap: 3, share: x, y_label: margin less what is needed,
       title: "${sweep}: a claim holds where its whole band is above 0"}

  labelled:
    uses: table.concat
    matrix:
      study:
        cases:
          heads: [{gather: head-claims}, {gather: head-leads}, {gather: head-bounds}]
          fractals with a nuisance: [{gather: fractal-claims}, {gather: fractal-bounds}]
          faces: "faces/separation=1:claims"
          two populations: {gather: cluster-claims}
    in: {tables: $study}
    publish: false
  claims:
    doc: Each claim beside its strongest control, at each point of its sweep.
    uses: table.select
    in: {table: {gather: labelled}}
    with:
      keep: [study, extent, seed, strength, centre, separation, claim, verdict, measure, method, value, control, control_value, margin, spread, needs]
