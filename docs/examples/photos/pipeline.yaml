# Dayan (2006) on your own photographs of faces:
#
#   fovea run --set photos=/path/to/folder    # or, without --set, on a synthetic sample
#   fovea show results
#
# README.md says what the folder must hold, and where to get one.
version: 1

params:
  # A folder of images, each beside its landmarks.
  photos: ./synthetic-faces
  components: 20    # kept at each focus of attention
  hidden: 30        # φ
  factors: 20       # ψ
  format: svg       # of the plots, or png

stages:
  images:
    uses: image.import
    in: {files: $photos}
    with: {grey: true, landmarks: required}
    publish: false
  faces:
    doc: The study; its figures are in data/out/faces/fig*.
    uses: study.multilinear
    in: {images: images}
    with: {components: $components, hidden: $hidden, factors: $factors, format: $format}
  claims:
    doc: Each of the paper's claims, beside its strongest control.
    uses: table.concat
    in: {tables: faces:claims}
    with:
      labels: {study: photos}
  results:
    uses: table.concat
    in: {tables: faces:results}
    with:
      labels: {study: photos}
