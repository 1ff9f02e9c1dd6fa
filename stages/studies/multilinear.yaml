# Dayan (2006): faces as maps from a focus of attention to what is seen there, modelled by
# factor analysers that share a hidden space. Stages named figN-* draw the paper's Figure N.
version: 1

inputs:
  images: {schema: landmarked_images}

params:
  # The two points that place the frame, for each number of landmarks: WebMorph's 189, or the common 68. Landmarks count from 0.
  anchors:
    - {landmarks: 189, from: 0, to: 1}
    - {landmarks: 68, from: [36, 37, 38, 39, 40, 41], to: [42, 43, 44, 45, 46, 47]}
  # The landmarks of each part, likewise. Right and left are the subject's.
  templates:
    - landmarks: 189
      parts:
        - {name: right_eye, points: [0, 18, 19, 20, 21, 22, 28, 29, 30, 34, 35, 36, 37, 38, 44, 45, 46, 71, 72, 73, 74, 75, 76, 83, 84]}
        - {name: left_eye, points: [1, 23, 24, 25, 26, 27, 31, 32, 33, 39, 40, 41, 42, 43, 47, 48, 49, 77, 78, 79, 80, 81, 82, 85, 86]}
        - {name: nose, points: [51, 52, 53, 54, 55, 57, 58, 59, 60, 61, 62, 63, 64, 66, 67, 68, 69]}
        - {name: mouth, points: [87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 104, 105, 106, 107, 108, 171, 173, 176, 177, 178]}
    - landmarks: 68
      parts:
        - {name: right_eye, points: [17, 18, 19, 20, 21, 36, 37, 38, 39, 40, 41]}
        - {name: left_eye, points: [22, 23, 24, 25, 26, 42, 43, 44, 45, 46, 47]}
        - {name: nose, points: [27, 28, 29, 30, 31, 32, 33, 34, 35, 39, 42]}
        - {name: mouth, points: [33, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 61, 62, 63]}
  # The parts that each focus of attention sees. Those of one resolution make up a whole face.
  foci:
    - {name: right_eye, parts: right_eye, resolution: high}
    - {name: left_eye, parts: left_eye, resolution: high}
    - {name: nose, parts: nose, resolution: high}
    - {name: mouth, parts: mouth, resolution: high}
    - {name: eyes, parts: [right_eye, left_eye], resolution: medium}
    - {name: nose_mouth, parts: [nose, mouth], resolution: medium}
    - {name: face, parts: [right_eye, left_eye, nose, mouth], resolution: low}
  size: 100                   # The frame's side, in pixels.
  side: 2.8                   # Its side, in distances between the anchors.
  drop: 0.45                  # How far its centre is below the anchors, in the same unit.
  reference: first            # Whose landmarks shape the parts: first or mean.
  components: 20              # Principal components kept at each focus.

  class: index() % 2          # An expression for an image's class. As in the paper, the default is arbitrary halves.
  held_out_by: index() // 2   # An expression; images that agree in it share a fold. Name the person, if one has several.
  folds: 5                    # Folds for predicting parts from parts.
  hidden: 30                  # φ, the size of the hidden space.
  factors: 20                 # ψ, the factors of each class.
  sizes: [3, 10]              # Smaller values of φ and ψ, to set against those.
  ridge: 0.1                  # Added to the uniquenesses when predicting, in mean variances of a feature.
  seen: [right_eye, mouth]    # The foci from which held-out faces are completed.

  clusters: 4                 # How many classes EM looks for.
  cluster_hidden: 70          # φ for EM.
  cluster_factors: 70         # ψ for EM.
  em_step: closed             # The M step: closed, or gradient as in the paper.
  em_starts: 1                # Random starts for each of the study's five mixtures.
  em_iterations: 100          # The paper's schedule takes 500.
  em_floor_start: 20          # The least uniqueness at first; the paper's is 0.9.
  em_floor_decay: 0.94        # Multiplies that floor at each iteration; the paper's is 0.995.
  em_prior_rate: 0.05         # The learning rate of the classes' priors; the paper's is 0.01.
  format: svg                 # Of the plots: svg or png.

outputs:
  results: results
  claims: claims
  sizes: size-errors
  parts: parts
  foci: foci:foci
  codes: codes
  model: model:model
  mixture: mixture:model
  pairs: pair-errors

x-em: &em
  hidden: $cluster_hidden
  factors: $cluster_factors
  step: $em_step
  starts: $em_starts
  iterations: $em_iterations
  floor_start: $em_floor_start
  floor_decay: $em_floor_decay
  prior_rate: $em_prior_rate
x-pairs: &pairs {value: residuals, panel: predicted, wrap: 4, colour: seen_at, x_range: [-2, 2], bins: 21, normalise: true, x_label: error in standard deviations, format: $format}
x-dull: &dull {measure: prediction_error_without_brightness, better: lower}
x-errors: &errors {value: features, x_range: [-0.4, 0.4], bins: 61, normalise: true, x_label: error in a feature, format: $format}

stages:
  # From images to codes.
  framed:
    uses: warp.frame
    in: {images: inputs:images}
    with: {anchors: $anchors, size: $size, side: $side, drop: $drop}
    publish: false
  parts:
    doc: Each part's triangles on the reference image.
    uses: warp.fit
    in: {images: framed}
    with: {templates: $templates, reference: $reference}
  warped:
    uses: warp.apply
    in: {parts: parts, images: framed}
    with: {centre: $brightness.centre}
    matrix:
      brightness: {cases: {kept: {centre: false, said: with}, removed: {centre: true, said: without}}}
    publish: false
  foci:
    doc: The principal components of each focus, over all images.
    uses: focus.fit
    in: {parts: parts, features: warped/brightness=kept}
    with: {foci: $foci, components: $components}
  classed:
    uses: table.compute
    in: {table: warped}
    with:
      columns: {face: index() + 1, class: $class, held_out_by: $held_out_by}
    publish: false
  labelled:                   # The images' other columns could clash with those below.
    uses: table.select
    in: {table: classed}
    with: {keep: [id, face, class, held_out_by, features], absent: skip}
    publish: false
  codes:
    doc: Each image's scores at every focus, with its class.
    uses: focus.apply
    in: {foci: foci, features: labelled/brightness=kept}
  spectrum:
    uses: pca.fit
    in: {features: codes}

  # Known classes, on all the faces.
  model:
    doc: The least-squares model of the codes, with known classes.
    uses: multilinear.fit
    in: {features: codes}
    with: {class: class, hidden: $hidden, factors: $factors}
  hidden-mean-model:
    uses: multilinear.fit
    in: {features: codes}
    with: {class: class, hidden: $hidden, factors: $factors, mean: hidden}
  surface:
    uses: multilinear.fit
    in: {features: codes}
    with: {class: class, hidden: $phi, factors: $psi}
    matrix: {phi: [10, 20, 30, 40, 70], psi: [10, 20, 30, 50]}
    publish: false
  shown-model:
    uses: multilinear.fit
    in: {features: codes}
    with: {class: class, hidden: $phi, factors: $psi}
    matrix: {phi: [30, 70], psi: [10, 20, 30]}
    publish: false
  rebuilt:
    uses: multilinear.reconstruct
    in: {model: shown-model, features: codes}
    with: {class: class}
    publish: false
  samples:
    uses: multilinear.sample
    in: {model: model}
    with: {count: 6, per_class: true}
  effects:
    uses: multilinear.effects
    in: {model: model, foci: foci}

  # Parts from parts. Each fold refits the principal components as well as the models.
  dealt:
    uses: table.folds
    in: {table: labelled}
    with: {folds: $folds, group: held_out_by, stratify: class, shuffle: false, column: dealt}
    publish: false
  fold-pixels:
    uses: table.filter
    in: {table: dealt}
    with: {where: "dealt + 1 != ${fold}"}
    matrix:
      fold: {from: 1, to: $folds}
    publish: false
  fold-foci:
    uses: focus.fit
    in: {parts: parts, features: fold-pixels}
    with: {foci: $foci, components: $components}
    publish: false
  fold-codes:
    uses: focus.apply
    in: {foci: fold-foci, features: dealt}
    publish: false
  training:
    uses: table.filter
    in: {table: fold-codes}
    with: {where: "dealt + 1 != ${fold}"}
    publish: false
  held-out:
    uses: table.filter
    in: {table: fold-codes}
    with: {where: "dealt + 1 == ${fold}"}
    publish: false
  fold-model:
    uses: multilinear.fit
    in: {features: training}
    with: $method
    matrix:
      method:
        cases:
          covariance: {class: class}
          factor: {class: class, hidden: $hidden, factors: $factors}
          factor_hidden_mean: {class: class, hidden: $hidden, factors: $factors, mean: hidden}
    publish: false
  prediction:
    uses: multilinear.predict
    in: {model: fold-model, foci: fold-foci, codes: held-out}
    with: {class: class, ridge: $ridge, unknown_class: skip}
    publish: false
  pooled:
    uses: table.summarise
    in: {table: {gather: prediction:pairs}}
    with: {by: [brightness, method, seen, predicted], columns: [squared_error, baseline], statistics: sum}
    publish: false
  pair-errors:
    doc: How well each focus predicts each, over all held-out faces; 1 is no better than the class's mean.
    uses: table.compute
    in: {table: pooled}
    with:
      columns: {value: squared_error_sum / baseline_sum}
  fold-rebuilt:
    uses: multilinear.reconstruct
    in: {model: fold-model/brightness=kept/method=factor, features: held-out/brightness=kept}
    with: {class: class, unknown_class: skip}
    publish: false
  grid-model:
    uses: multilinear.fit
    in: {features: training/brightness=kept/fold=1}
    with: {class: class, hidden: $phi, factors: $psi}
    matrix: {phi: [10, 30, 70], psi: [20, 40]}
    publish: false
  grid-prediction:
    uses: multilinear.predict
    in: {model: grid-model, foci: fold-foci/brightness=kept/fold=1, codes: held-out/brightness=kept/fold=1}
    with: {class: class, ridge: $ridge, unknown_class: skip}
    publish: false
  strangers:
    uses: table.sort
    in: {table: held-out/brightness=kept/fold=1}
    with: {by: face, limit: 6}
    publish: false
  glimpses:
    uses: focus.hide
    in: {foci: fold-foci/brightness=kept/fold=1, codes: strangers}
    with: {keep: $seen}
    publish: false
  completed:
    uses: multilinear.complete
    in: {model: fold-model/brightness=kept/fold=1/method=factor, features: glimpses}
    with: {ridge: $ridge}
    publish: false

  # Unknown classes, beside three controls: another seed, labels dealt at random, and one class.
  mixture:
    doc: The model that EM finds, with no classes given.
    uses: multilinear.em
    in: {features: codes}
    with: {<<: *em, classes: $clusters}
  clustered:
    uses: multilinear.classify
    in: {model: mixture, features: codes}
  reseeded:
    uses: multilinear.em
    in: {features: codes}
    with: {<<: *em, classes: $clusters, seed: 2}
    publish: false
  reclustered:
    uses: multilinear.classify
    in: {model: reseeded, features: clustered}
    with: {column: other_cluster}
    publish: false
  agreement:
    uses: cluster.agreement
    in: {table: reclustered}
    with: {columns: [cluster, other_cluster]}
    publish: false
  shuffled:
    uses: table.folds
    in: {table: codes}
    with: {folds: $clusters, column: random_label}
    publish: false
  random-clusters:
    uses: table.compute
    in: {table: shuffled}
    with:
      columns: {cluster: text(random_label)}
    publish: false
  random-mixture:
    uses: multilinear.em
    in: {features: random-clusters}
    with: {<<: *em, class: cluster}
    publish: false
  cluster-rebuilt:
    uses: multilinear.reconstruct
    in: {model: $method.model, features: $method.codes}
    with: {class: cluster, estimate: posterior}
    matrix:
      method:
        cases:
          mixture: {model: mixture, codes: clustered}
          random_labels: {model: random-mixture, codes: random-clusters}
    publish: false
  fold-mixture:
    uses: multilinear.em
    in: {features: training/brightness=kept/fold=1}
    with: {<<: *em, classes: $method}
    matrix:
      method: {cases: {mixture: $clusters, one_class: 1}}
    publish: false
  fold-likelihood:
    uses: multilinear.classify
    in: {model: fold-mixture, features: $rows}
    matrix:
      rows: {cases: {training: training/brightness=kept/fold=1, held_out: held-out/brightness=kept/fold=1}}
    publish: false
  cluster-means:
    uses: multilinear.sample
    in: {model: mixture}
    with: {count: 1, per_class: true, spread: 0, noise: 0}
    publish: false
  cluster-effects:
    uses: multilinear.effects
    in: {model: mixture, foci: foci}

  # Results.
  part-sizes:
    uses: table.compute
    in: {table: parts}
    with:
      columns: {metric: "'pixels_' + part", value: float(size)}
    publish: false
  first-component:
    uses: table.compute
    in: {table: spectrum:spectrum}
    with:
      columns: {metric: "if(component == 1, 'first_component_share', '')", value: share}
    publish: false
  measured:
    uses: table.compute
    in: {table: $measure.of}
    with:
      columns: {method: $measure.method, metric: $measure.metric}
    matrix:
      measure:
        cases:
          parts: {of: part-sizes, method: "'warp'", metric: metric}
          foci: {of: foci:metrics, method: "'focus_pca'", metric: "if(metric == 'rms_error', metric + '_' + resolution, metric)"}
          spectrum: {of: first-component, method: "'focus_pca'", metric: metric}
          prediction: {of: pair-errors, method: method, metric: "if(seen == predicted, '', 'prediction_error' + if(brightness == 'kept', '', '_without_brightness'))"}
          fitted: {of: model:metrics, method: "'factor'", metric: metric}
          fitted_means: {of: hidden-mean-model:metrics, method: "'factor_hidden_mean'", metric: metric}
          held_out: {of: {gather: fold-rebuilt:metrics}, method: "'factor'", metric: "if(metric == 'outside_error', '', 'held_out_' + metric)"}
          effects: {of: effect-shares, method: "'factor'", metric: metric}
          sizes: {of: clustered:metrics, method: "'mixture'", metric: "if(metric == 'log_likelihood', '', metric)"}
          agreement: {of: agreement, method: "'mixture'", metric: "'seed_agreement'"}
          membership: {of: {gather: cluster-rebuilt:metrics}, method: method, metric: metric}
          likelihood: {of: {gather: fold-likelihood:metrics}, method: method, metric: "if(metric == 'log_likelihood', rows + '_' + metric, '')"}
    publish: false
  effect-shares:
    uses: table.compute
    in: {table: effects}
    with:
      columns: {metric: "'effect_share'", value: share}
    publish: false
  named:
    uses: table.filter
    in: {table: {gather: measured}}
    with: {where: "metric != ''"}
    publish: false
  summary:
    uses: table.summarise
    in: {table: named}
    with: {by: [method, metric], statistics: [mean, sd]}
    publish: false
  by-method:
    uses: table.sort
    in: {table: summary}
    with: {by: method}
    publish: false
  renamed:
    uses: table.select
    in: {table: by-method}
    with:
      rename: {value_mean: value, value_sd: sd}
    publish: false
  published:
    uses: table.literal
    with:
      columns: [method, metric, paper]
      rows:
        - [warp, pixels_right_eye, 433]
        - [warp, pixels_left_eye, 394]
        - [warp, pixels_nose, 310]
        - [warp, pixels_mouth, 351]
        - [mixture, largest_class, 0.47]
        - [mixture, smallest_class, 0.07]
    publish: false
  results:
    doc: Each method's metrics, with their sd over folds, foci or pairs of foci, beside the paper's figure where there is one.
    uses: table.join
    in: {table: renamed, labels: published}
    with: {on: [method, metric], unmatched: keep}

  # Claims, with their spread over the folds where they have several.
  size-model:
    uses: multilinear.fit
    in: {features: training}
    with: {class: class, hidden: $phi, factors: $phi}
    matrix: {phi: $sizes}
    publish: false
  size-prediction:
    uses: multilinear.predict
    in: {model: size-model, foci: fold-foci, codes: held-out}
    with: {class: class, ridge: $ridge, unknown_class: skip}
    publish: false
  by-brightness:
    uses: table.compute
    in: {table: $models.of}
    with:
      columns: {metric: "metric + if(brightness == 'kept', '', '_without_brightness')", method: $models.method}
    matrix:
      models:
        cases:
          full: {of: {gather: prediction:metrics}, method: method}
          small: {of: {gather: size-prediction:metrics}, method: "'phi_' + text(phi)"}
    publish: false
  size-errors:
    doc: The prediction error of each of the smaller models, in each fold.
    uses: table.select
    in: {table: by-brightness/models=small}
    with: {keep: [method, phi, fold, metric, value]}
  part-pairs:
    uses: table.filter
    in: {table: {gather: prediction/method=factor:pairs}}
    with: {where: "seen != predicted and seen in ['right_eye', 'left_eye', 'nose', 'mouth'] and predicted in ['right_eye', 'left_eye', 'nose', 'mouth']"}
    publish: false
  part-means:
    uses: table.summarise
    in: {table: part-pairs}
    with: {by: [brightness, predicted, fold], columns: error, statistics: mean}
    publish: false
  part-errors:
    uses: table.compute
    in: {table: part-means}
    with:
      columns: {method: predicted, metric: "'part_error' + if(brightness == 'kept', '', '_without_brightness')", value: error_mean}
    publish: false
  distant-pairs:
    doc: Foci that share pixels, and the two eyes, predict each other trivially.
    uses: table.filter
    in: {table: part-pairs}
    with: {where: "brightness == 'removed' and (seen in ['nose', 'mouth'] or predicted in ['nose', 'mouth'])"}
    publish: false
  distant-means:
    uses: table.summarise
    in: {table: distant-pairs}
    with: {by: fold, columns: error, statistics: mean}
    publish: false
  distant-errors:
    uses: table.compute
    in: {table: distant-means}
    with:
      columns: {method: "'factor'", metric: "'part_error_without_brightness'", value: error_mean}
    publish: false
  signed-errors:
    uses: table.compute
    in: {table: {gather: cluster-rebuilt:metrics}}
    with:
      columns: {value: "if(metric == 'outside_error', value, -value)", metric: "'membership_gap'"}
    publish: false
  gap-sums:
    uses: table.summarise
    in: {table: signed-errors}
    with: {by: [method, metric], statistics: sum}
    publish: false
  gaps:
    uses: table.select
    in: {table: gap-sums}
    with: {rename: {value_sum: value}}
    publish: false
  model-claims:
    uses: evaluate.claims
    in: {metrics: [by-brightness/models=full, part-errors, distant-errors, gaps, {gather: fold-likelihood/rows=held_out:metrics}]}
    with:
      over: fold
      missing: skip
      claims:
        - {<<: *dull, claim: foci predict each other, method: factor, bound: 1}
        - {<<: *dull, claim: unlike parts predict each other, measure: part_error_without_brightness, method: factor, bound: 1}
        - {<<: *dull, claim: factors match the covariance, method: factor, controls: covariance, needs: -0.05}
        - {claim: the nose is predicted best, measure: part_error_without_brightness, better: lower, method: nose, controls: [right_eye, left_eye, mouth]}
        - {claim: or is with brightness, measure: part_error, better: lower, method: nose, controls: [right_eye, left_eye, mouth]}
        - {claim: clusters fit their own faces, measure: membership_gap, better: higher, method: mixture, controls: random_labels}
        - {claim: clusters explain new faces, measure: log_likelihood, better: higher, method: mixture, controls: one_class}
    publish: false
  size-claims:
    uses: evaluate.claims
    in: {metrics: [by-brightness/models=full, size-errors]}
    with:
      over: fold
      missing: skip
      claims: [{<<: *dull, claim: "φ = ${phi} is too small", method: factor, controls: "phi_${phi}"}]
    matrix: {phi: $sizes}
    publish: false
  claims:
    doc: Each of the paper's claims, beside its strongest control.
    uses: table.select
    in: {table: [model-claims, {gather: size-claims}]}
    with: {drop: phi}

  # Codes painted back into images.
  outlined:
    uses: warp.outline
    in: {parts: parts, images: framed}
    publish: false
  eigenvectors:
    uses: pca.axes
    in: {model: spectrum}
    publish: false
  one-class:
    uses: multilinear.fit
    in: {features: codes}
    with: {hidden: 1}
    publish: false
  mean-code:
    uses: multilinear.sample
    in: {model: one-class}
    with: {count: 1, spread: 0, noise: 0}
    publish: false
  chosen:
    uses: table.filter
    in: {table: $choice.of}
    with: {where: $choice.where}
    matrix:
      choice:
        cases:
          pixels: {of: labelled/brightness=kept, where: face <= 4}
          codes: {of: codes, where: face <= 4}
          eigenvectors: {of: eigenvectors, where: component <= 30}
          eigenfaces: {of: eigenvectors, where: component <= 6}
          rebuilt: {of: {gather: rebuilt/phi=30}, where: face <= 3}
          missed: {of: {gather: rebuilt/phi=30:residuals}, where: "face <= 3 and membership == 'within'"}
          residuals: {of: {gather: rebuilt:residuals}, where: "membership == 'within'"}
    publish: false
  completion:
    uses: table.concat
    in: {tables: $shown}
    matrix:
      shown: {cases: {seen: glimpses, completed: completed, true face: strangers}}
    publish: false
  pixels:
    uses: focus.invert
    in: {foci: $picture.foci, codes: $picture.codes}
    with: {change: $picture.change}
    matrix:
      picture:
        cases:
          faces: {foci: foci, codes: chosen/choice=codes, change: false}
          mean: {foci: foci, codes: mean-code, change: false}
          eigenfaces: {foci: foci, codes: chosen/choice=eigenfaces, change: true}
          samples: {foci: foci, codes: samples, change: false}
          rebuilt: {foci: foci, codes: chosen/choice=rebuilt, change: false}
          missed: {foci: foci, codes: chosen/choice=missed, change: true}
          completion: {foci: fold-foci/brightness=kept/fold=1, codes: {gather: completion}, change: false}
          effects: {foci: foci, codes: effects, change: true}
          means: {foci: foci, codes: cluster-means, change: true}
          cluster_effects: {foci: foci, codes: cluster-effects, change: true}
    publish: false
  originals:
    uses: table.concat
    in: {tables: chosen/choice=pixels}
    with:
      labels: {resolution: original}
    publish: false
  painted:
    uses: warp.paint
    in: {parts: parts, pixels: pixels}
    with: {trim: true}
    publish: false
  painted-originals:
    uses: warp.paint
    in: {parts: parts, pixels: originals}
    with: {trim: true}
    publish: false
  finest:
    uses: table.filter
    in: {table: $finest}
    with: {where: "resolution == 'high'"}
    matrix:
      finest:
        cases:
          mean: painted/picture=mean
          samples: painted/picture=samples
          rebuilt: painted/picture=rebuilt
          missed: painted/picture=missed
          completion: painted/picture=completion
          means: painted/picture=means
          effects: painted/picture=cluster_effects
    publish: false

  fig1-parts:
    uses: figure.sheet
    in: {images: outlined}
    with: {limit: 12, wrap: 4, title: "The parts, on framed images"}
  fig1-resolutions:
    uses: figure.sheet
    in: {images: [painted-originals, painted/picture=faces]}
    with: {row: face, column: resolution, title: Warped parts rebuilt from their codes}
  fig1-mean:
    uses: figure.sheet
    in: {images: finest/finest=mean}
    with: {title: The mean face}
  fig2-eigenvalues:
    uses: figure.lines
    in: {table: spectrum:spectrum}
    with: {x: component, y: variance, log_y: true, title: Eigenvalues of the codes' covariance, format: $format}
  fig2-eigenvectors:
    uses: figure.heatmap
    in: {table: chosen/choice=eigenvectors}
    with: {y: component, signed: true, x_label: "feature of the code, focus by focus", value_label: weight, title: Eigenvectors of the codes' covariance, format: $format}
  fig2-eigenfaces:
    uses: figure.sheet
    in: {images: painted/picture=eigenfaces}
    with: {row: resolution, column: component, signed: true, palette: blue_red, title: The leading eigenvectors as images}
  fig3-samples:
    uses: figure.sheet
    in: {images: finest/finest=samples}
    with: {row: class, column: sample, title: New faces drawn from the model}
  fig4-surface:
    uses: figure.heatmap
    in: {table: {gather: surface:metrics}}
    with: {x: psi, y: phi, log: true, x_label: factors ψ, y_label: hidden size φ, value_label: share of the variance missed, title: Reconstruction error, format: $format}
  fig4-faces:
    uses: figure.sheet
    in: {images: finest/finest=rebuilt}
    with: {row: face, column: psi, title: "Three faces rebuilt by the model, at φ = 30"}
  fig4-missed:
    uses: figure.sheet
    in: {images: finest/finest=missed}
    with: {row: face, column: psi, signed: true, palette: blue_red, title: "What the model misses of those faces, in grey levels"}
  fig4-errors:
    uses: figure.histogram
    in: {table: chosen/choice=residuals}
    with: {<<: *errors, row: phi, column: psi, title: Reconstruction errors}
  resolutions:
    uses: table.select
    in: {table: foci}
    with: {keep: [focus, resolution], rename: {focus: seen, resolution: seen_at}}
    publish: false
  pairs:
    uses: table.join
    in: {table: {gather: prediction:pairs, over: [fold]}, labels: resolutions}
    with: {on: seen}
    publish: false
  other-pairs:
    uses: table.filter
    in: {table: pairs}
    with: {where: seen != predicted}
    publish: false
  fig5-covariance:
    uses: figure.histogram
    in: {table: other-pairs/method=covariance}
    with: {<<: *pairs, title: "Held-out parts from parts, by the full covariance, ${brightness.said} brightness"}
  fig5-table:
    uses: figure.heatmap
    in: {table: pair-errors}
    with: {x: predicted, y: seen, row: brightness, column: method, range: [0, 1], value_label: error over that of the class's mean, format: $format}
  fig6-factors:
    uses: figure.histogram
    in: {table: other-pairs/method=factor}
    with: {<<: *pairs, title: "Held-out parts from parts, by factors, ${brightness.said} brightness"}
  grid-pairs:
    uses: table.join
    in: {table: grid-prediction:pairs, labels: resolutions}
    with: {on: seen}
    publish: false
  other-grid-pairs:
    uses: table.filter
    in: {table: grid-pairs}
    with: {where: seen != predicted}
    publish: false
  fig6-sizes:
    uses: figure.histogram
    in: {table: other-grid-pairs}
    with: {<<: *pairs, title: "Parts from parts in the first fold, at φ = ${phi} and ψ = ${psi}"}
  fig6-completed:
    uses: figure.sheet
    in: {images: finest/finest=completion}
    with: {row: shown, column: face, title: Held-out faces completed from some foci}
  fig7-effects:
    uses: figure.sheet
    in: {images: painted/picture=effects}
    with: {row: focus, column: [class, resolution], signed: true, palette: blue_red, title: The factor most particular to each part}
  by-cluster:
    uses: table.sort
    in: {table: clustered}
    with: {by: cluster}
    publish: false
  fig8-responsibilities:
    uses: figure.heatmap
    in: {table: by-cluster}
    with: {value: responsibilities, range: [0, 1], x_label: cluster, y_label: "face, in order of cluster", title: Responsibilities, format: $format}
  fig8-means:
    uses: figure.sheet
    in: {images: finest/finest=means}
    with: {column: class, signed: true, palette: blue_red, title: Each cluster's mean less the mean face}
  fig8-errors:
    uses: figure.histogram
    in: {table: {gather: cluster-rebuilt:residuals}}
    with: {<<: *errors, panel: method, colour: membership, title: Errors within and outside each cluster}
  fig9-effects:
    uses: figure.sheet
    in: {images: finest/finest=effects}
    with: {row: focus, column: class, signed: true, palette: blue_red, title: Each cluster's factor most particular to each part}
