# Intrator & Edelman (1997) on your own 3D heads:  fovea run --set meshes=/path/to/folder
# Without --set, it runs on four synthetic heads.
version: 1

params:
  # A folder of three or more OBJ or PLY files in vertex correspondence.
  meshes: ./synthetic-heads
  up: y           # the meshes' axes; check them in data/out/scan-sheet
  front: z
  # Parts that are not drawn. These are ICT-FaceKit's; a mesh without them is drawn whole.
  hide: [M_GumsTongue, M_Teeth, M_LacrimalFluid, M_EyeBlend, M_EyeOcclusion, M_EyeLashes]
  # The cut edge of a bust would outweigh the face. If there are shoulders, they are found and cropped off.
  neck: true
  # Meshes that differ mostly in position, direction or size are refused, unless this is remove or keep.
  pose: check
  # How far the grid reaches from the mean, in standard deviations. Lower it for heads that differ widely.
  extent: 2

stages:
  scans:
    uses: mesh.import
    in: {files: $meshes}
    with: {hide: $hide}
  scan-views:
    uses: mesh.render
    in: {meshes: scans}
    with: {up: $up, front: $front, yaw: [0, 90], size: 200, antialias: 2, colour: true}
    publish: false
  scan-sheet:
    doc: Each mesh as it was read. It must be upright, and face you in the first of its two views.
    uses: figure.sheet
    in: {images: scan-views}
    with: {label: id, wrap: 6, limit: 48}

  grid:
    doc: 18 classes of head, on a grid over the two leading eigenheads.
    uses: mesh.grid
    in: {meshes: scans}
    with: {pose: $pose, extent: $extent}
  views:
    uses: mesh.render
    in: {meshes: grid}
    with: {up: $up, front: $front, yaw: [-9, -6, -3, 0, 3, 6, 9]}
    publish: false
  images:
    uses: image.crop
    in: {images: views}
    with: {neck: $neck}
  features:
    doc: 49 x 16 receptive fields.
    uses: image.log
    in: {images: images}
    with: {size: 11, sigma: 0.9, pool: [49, 16]}
  frontal:
    uses: table.filter
    in: {table: images}
    with: {where: yaw == 0}
    publish: false
  grid-sheet:
    doc: The 18 classes, as the study sees them.
    uses: figure.sheet
    in: {images: frontal}
    with: {row: row, column: col}

  heads:
    uses: study.ldr
    in: {features: features}
    with:
      grid: [row, col]
      hidden: 13
      dichotomy_rate: 0.1
      dichotomy_epochs: 2500
      deep_autoencoder_rate: 0.03
      deep_autoencoder_epochs: 5000
      rbf_centres: exemplar == 2

  claims:
    doc: Each of the paper's claims, beside its strongest control.
    uses: table.concat
    in: {tables: heads:claims}
    with:
      labels: {study: heads}
  measured:
    uses: table.concat
    in: {tables: heads:results}
    with:
      labels: {study: heads}
    publish: false
  published:
    doc: The paper's figures, which are for its own nine scans.
    uses: table.literal
    with:
      columns: [method, metric, paper]
      rows:
        - [data, variance_2, 0.731]
        - [data, variance_13, 0.992]
        - [data, stress, 0.16]
        - [raw, dichotomy_error, 0.07]
        - [mlp, dichotomy_error, 0.02]
        - [mlp_dichotomy, dichotomy_error, 0.04]
        - [bottleneck, dichotomy_error, 0.1]
        - [rbf, dichotomy_error, 0.04]
        - [rbf_dichotomy, dichotomy_error, 0.11]
        - [half, dichotomy_error, 0.14]
    publish: false
  results:
    doc: One row for each method and metric, beside the paper's figure where there is one.
    uses: table.join
    in: {table: measured, labels: published}
    with: {on: [method, metric], unmatched: keep}
