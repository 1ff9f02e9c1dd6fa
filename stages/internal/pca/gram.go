package pca

import (
	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/stages/internal/dense"
)

// Each calls work for 0 to n-1, perhaps at once. No result here depends on how.
type Each func(n int, work func(i int) error) error

// InTurn is an [Each] that uses one core.
func InTurn(n int, work func(i int) error) error {
	for i := range n {
		if err := work(i); err != nil {
			return err
		}
	}
	return nil
}

// A panel of these sizes stays in a core's cache while all the rows pass it.
const panelDepth, panelWidth = 256, 64

// gram is XXᵀ or XᵀX of the centred rows, whichever is smaller, since the two share their non-zero eigenvalues.
// It sums over slices of the longer side, and computes only the panels on and above the diagonal.
func gram(rows [][]float64, mean []float64, each Each) (dense.Matrix, error) {
	n, d := len(rows), len(mean)
	size, depth := min(n, d), max(n, d)
	sum, panels := dense.New(size, size), (size+panelWidth-1)/panelWidth
	slice := dense.New(size, min(depth, panelDepth))
	operands, products := make([]dense.Matrix, panels), make([]dense.Matrix, panels)
	for from := 0; from < depth; from += panelDepth {
		if depth-from < slice.Cols {
			slice = dense.New(size, depth-from)
		}
		err := each(panels, func(p int) error {
			top, bottom := p*panelWidth, min(size, (p+1)*panelWidth)
			own := slice.Slice(top, bottom)
			if operands[p].Rows != own.Cols {
				operands[p], products[p] = dense.New(own.Cols, own.Rows), dense.New(min(size, panelDepth), own.Rows)
			}
			if d > n {
				centre(own, rows[top:bottom], mean, from)
				operands[p].Transpose(own)
			} else {
				centre(operands[p], rows[from:from+own.Cols], mean, top)
				own.Transpose(operands[p])
			}
			return nil
		})
		if err == nil {
			err = each(panels, func(task int) error {
				p := panels - 1 - task // the tallest first
				addPanel(sum, slice, operands[p], products[p], p*panelWidth)
				return nil
			})
		}
		if err != nil {
			return sum, err
		}
	}
	for i := range size {
		for j, v := range sum.Row(i)[i+1:] {
			sum.Row(i + 1 + j)[i] = v
		}
	}
	return sum, nil
}

// centre fills a matrix from the columns of rows that start at first.
func centre(into dense.Matrix, rows [][]float64, mean []float64, first int) {
	for i, row := range rows {
		floats.SubTo(into.Row(i), row[first:][:into.Cols], mean[first:][:into.Cols])
	}
}

// addPanel adds slice·operand to the columns of sum that start at left, down to the diagonal.
func addPanel(sum, slice, operand, scratch dense.Matrix, left int) {
	for top, end := 0, left+operand.Cols; top < end; top += scratch.Rows {
		product := scratch.Slice(0, min(scratch.Rows, end-top))
		product.Product(slice.Slice(top, top+product.Rows), operand)
		for i := range product.Rows {
			floats.Add(sum.Row(top + i)[left:end], product.Row(i))
		}
	}
}
