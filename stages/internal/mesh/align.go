package mesh

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Align moves, turns and scales points onto as many targets, without mirroring.
// The result has the targets' centroid and size, and the rotation is the one of
// least squares: the top eigenvector of Horn's 4x4 matrix, read as a quaternion.
func Align(points, targets []r3.Vec) []r3.Vec {
	from, fromSize := spread(points)
	to, toSize := spread(targets)
	var x, y, z r3.Vec // the rows of Σ p q'
	for i := range points {
		p, q := r3.Sub(points[i], from), r3.Sub(targets[i], to)
		x = r3.Add(x, r3.Scale(p.X, q))
		y = r3.Add(y, r3.Scale(p.Y, q))
		z = r3.Add(z, r3.Scale(p.Z, q))
	}
	rotation := r3.Rotation{Real: 1}
	var eigen mat.EigenSym
	if eigen.Factorize(mat.NewSymDense(4, []float64{
		x.X + y.Y + z.Z, y.Z - z.Y, z.X - x.Z, x.Y - y.X,
		0, x.X - y.Y - z.Z, x.Y + y.X, z.X + x.Z,
		0, 0, y.Y - x.X - z.Z, y.Z + z.Y,
		0, 0, 0, z.Z - x.X - y.Y,
	}), true) {
		var q mat.Dense
		eigen.VectorsTo(&q)
		rotation = r3.Rotation{Real: q.At(0, 3), Imag: q.At(1, 3), Jmag: q.At(2, 3), Kmag: q.At(3, 3)}
	}
	scale := 1.0
	if fromSize > 0 {
		scale = toSize / fromSize
	}
	return xslices.Map(points, func(p r3.Vec) r3.Vec { return r3.Add(to, r3.Scale(scale, rotation.Rotate(r3.Sub(p, from)))) })
}

// spread gives the centroid, and the root of the summed squares about it.
func spread(points []r3.Vec) (centroid r3.Vec, size float64) {
	for _, p := range points {
		centroid = r3.Add(centroid, p)
	}
	centroid = r3.Scale(1/float64(len(points)), centroid)
	for _, p := range points {
		size += r3.Norm2(r3.Sub(p, centroid))
	}
	return centroid, math.Sqrt(size)
}
