# A small use of every built-in kind. The conformance test replays each job here with spoilt inputs and
# extreme parameters, and another test compares the bytes across CPUs. A new kind needs a stage.
params:
  server: null   # serves this folder

stages:
  sheet:
    uses: fetch
    with: {url: "${server}/people.csv", sha256: 0624b004c0f3b0f3e2828a654bb2976beff2aa8ee0d0e3d00a92741f82de48de}
  people: {uses: table.import, in: {file: sheet}}
  grid:
    uses: table.grid
    with: {columns: [{name: id, count: 3}, {name: c1, from: -0.8, to: -0.7, step: 0.05}]}
  sites: {uses: table.literal, with: {columns: [id, site, height], rows: [[0, north, 1.5], [1, south, 2.5], [2, east, null]]}}
  joined: {uses: table.join, in: {table: grid, labels: sites}}
  computed: {uses: table.compute, in: {table: joined}, with: {columns: {y: "exp(c1) + log(2 + id) * sin(c1) ** 2", step: int(c1 * 100)}}}
  filtered: {uses: table.filter, in: {table: computed}, with: {where: c1 < -0.72}}
  numbered: {uses: table.compute, in: {table: joined}, with: {columns: {n: 2 * index()}}}
  thinned: {uses: table.filter, in: {table: joined}, with: {where: index() % 2 == 1}}
  selected: {uses: table.select, in: {table: filtered}, with: {drop: height}}
  sorted: {uses: table.sort, in: {table: selected}, with: {by: -y}}
  dealt: {uses: table.folds, in: {table: computed}, with: {folds: 3, stratify: site}}
  stacked: {uses: table.concat, in: {tables: [sorted, dealt]}}
  summary: {uses: table.summarise, in: {table: stacked}, with: {by: site, columns: y, statistics: [mean, sd, median]}}
  packed: {uses: table.features, in: {table: people}}

  fractals: {uses: fractal.quatjul, with: {size: 45, rows: 2, columns: 3, exemplars: 4, c1_step: 0.2, cj_step: 0.3}}
  listed-fractals: {uses: fractal.quatjul, in: {parameters: grid}, with: {size: 16}}
  boxed: {uses: image.crop, in: {images: fractals}, with: {top: 1, bottom: 30, left: 2, right: 40}}
  equalized: {uses: image.equalize, in: {images: fractals}}
  fields: {uses: image.log, in: {images: equalized}, with: {size: 5}}
  pooled: {uses: image.log, in: {images: equalized}, with: {size: 5, pool: [3, 3]}}
  samples: {uses: ldr.design, in: {features: fields}, with: {grid: [row, col]}}
  scaling: {uses: scale.fit, in: {features: samples}}
  scaled: {uses: scale.apply, in: {model: scaling, features: samples}}
  pca: {uses: pca.fit, in: {features: scaled}, with: {components: 6}}
  scores: {uses: pca.apply, in: {model: pca, features: scaled}}
  axes: {uses: pca.axes, in: {model: pca}}
  unscored: {uses: pca.invert, in: {model: pca, scores: scores}}
  leading: {uses: features.slice, in: {features: scores}, with: {limit: 2}}
  mlp: {uses: mlp.fit, in: {features: samples}, with: {epochs: 30, trials: 3, min_accuracy: 0}}
  autoencoder: {uses: mlp.fit, in: {features: scores}, with: {labels: [], hidden: [9, 2, 9], linear: 2, epochs: 20, rate: 0.1}}
  hidden: {uses: mlp.apply, in: {model: mlp, features: samples}}
  rbf: {uses: rbf.fit, in: {features: samples, centres: samples}}
  radial: {uses: rbf.apply, in: {model: rbf, features: samples}}
  discriminants: {uses: lda.project, in: {train: scaled, features: scaled}}
  order: {uses: evaluate.order, in: {features: hidden}}
  methods: {uses: table.concat, in: {tables: order}, with: {labels: {method: mlp}}}
  claims:
    uses: evaluate.claims
    in: {metrics: methods}
    with: {claims: [{claim: ordered, measure: grid_spearman, better: higher, method: mlp, bound: 0}]}
  nearest: {uses: evaluate.nearest, in: {train: hidden, test: hidden}}
  transfer: {uses: evaluate.transfer, in: {train: hidden, test: hidden}}
  distances: {uses: embedding.distances, in: {features: hidden}}
  layout: {uses: evaluate.layout, in: {distances: distances}, with: {grid: [row, col]}}
  mds: {uses: embedding.mds, in: {distances: distances}, with: {restarts: 2, iterations: 10}}
  aligned: {uses: embedding.procrustes, in: {features: mds}, with: {onto: [row, col]}}

  traits: {uses: head.sample, with: {count: 8, pose: 3}}
  few: {uses: head.sample, with: {count: 3}}
  heads: {uses: head.mesh, in: {traits: few}, with: {detail: 0.5}}
  ply: {uses: mesh.export, in: {meshes: heads}}
  scans: {uses: mesh.import, in: {files: ply}, with: {landmarks: [0, 5]}}
  eigenheads: {uses: mesh.grid, in: {meshes: scans}, with: {rows: 1, columns: 2, pose: remove}}
  views: {uses: mesh.render, in: {meshes: eigenheads}, with: {size: 32, yaw: [-10, 10]}}
  cropped: {uses: image.crop, in: {images: views}, with: {neck: true}}
  portraits: {uses: head.render, in: {traits: traits}, with: {size: 48, detail: 0.5, antialias: 1}}

  framed:
    uses: warp.frame
    in: {images: portraits}
    with: {size: 32, anchors: {landmarks: 68, from: [36, 39], to: [42, 45]}}
  parts:
    uses: warp.fit
    in: {images: framed}
    with:
      templates: {landmarks: 68, parts: [{name: eyes, points: [17, 19, 24, 26, 36, 45, 29]}, {name: mouth, points: [31, 35, 48, 54, 57]}]}
  outlined: {uses: warp.outline, in: {parts: parts, images: framed}}
  warped: {uses: warp.apply, in: {parts: parts, images: framed}, with: {centre: true}}
  foci:
    uses: focus.fit
    in: {parts: parts, features: warped}
    with: {components: 3, foci: [{name: eyes, parts: eyes}, {name: mouth, parts: mouth}, {name: face, parts: [eyes, mouth], resolution: low}]}
  codes: {uses: focus.apply, in: {foci: foci, features: warped}}
  partial: {uses: focus.hide, in: {foci: foci, codes: codes}, with: {keep: eyes}}
  model: {uses: multilinear.fit, in: {features: codes}, with: {class: class, hidden: 4, factors: 2}}
  mixture:
    uses: multilinear.em
    matrix: {step: [closed, gradient]}
    in: {features: codes}
    with: {classes: 2, hidden: 4, factors: 2, iterations: 5, starts: 2, step: $step}
  classified: {uses: multilinear.classify, in: {model: mixture/step=closed, features: codes}}
  agreement: {uses: cluster.agreement, in: {table: classified}, with: {columns: [class, cluster]}}
  completed: {uses: multilinear.complete, in: {model: model, features: partial}}
  effects: {uses: multilinear.effects, in: {model: model, foci: foci}}
  predicted: {uses: multilinear.predict, in: {model: model, foci: foci, codes: codes}, with: {class: class}}
  rebuilt: {uses: multilinear.reconstruct, in: {model: model, features: codes}, with: {class: class}}
  drawn: {uses: multilinear.sample, in: {model: model}, with: {count: 3}}
  pixels: {uses: focus.invert, in: {foci: foci, codes: drawn}}
  painted: {uses: warp.paint, in: {parts: parts, pixels: pixels}}

  contacts:
    uses: figure.sheet
    matrix: &formats {format: [svg, png]}
    in: {images: framed}
    with: {label: id, landmarks: true, <<: &small {format: $format, dpi: 50}}
  scatter:
    uses: figure.scatter
    matrix: *formats
    in: {table: aligned}
    with: {colour: row, marker: col, label: class, <<: *small}
  lines:
    uses: figure.lines
    matrix: *formats
    in: {table: "pca:spectrum"}
    with: {x: component, y: cumulative_share, log_y: true, <<: *small}
  histogram:
    uses: figure.histogram
    matrix: *formats
    in: {table: scores}
    with: {value: features, panel: row, <<: *small}
  heatmap:
    uses: figure.heatmap
    matrix: *formats
    in: {table: computed}
    with: {x: c1, y: site, value: y, log: true, <<: *small}
  photos: {uses: image.import, in: {files: contacts/format=png}}
  files: {uses: image.import, in: {files: contacts/format=png}, with: {decode: false, bad: skip}}
  thumbnails: {uses: image.resize, in: {images: files}, with: {size: [40, 50], fit: contain, background: white}}
  smooth: {uses: image.resize, in: {images: equalized}, with: {size: 20, filter: lanczos}}
  jpegs: {uses: image.encode, in: {images: portraits}, with: {format: jpeg}}
  drafts: {uses: image.resize, in: {images: jpegs}, with: {size: 20, draft: true}}
  unique: {uses: image.dedupe, in: {images: fractals}, with: {near: true, within: 0.25}}
  split: {uses: table.split, in: {table: jpegs}}
  stable: {uses: table.folds, in: {table: computed}, with: {stable: true}}
  confused: {uses: evaluate.classes, in: {table: fractals}, with: {truth: row, predicted: col}}
  release:
    uses: dataset.export
    matrix: {format: [huggingface, imagefolder, webdataset]}
    in: {images: split}
    with: {format: $format, label: population}
