package network

import (
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/dense"
	"github.com/fovea-dag/fovea/stages/internal/mlp"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

func encodeMLP(network mlp.Network, columns []string, labels []samples.Labels) schemas.MLP {
	row := schemas.MLP{Labels: columns}
	for _, layer := range network {
		activation := "linear"
		if layer.Tanh {
			activation = "tanh"
		}
		row.Units = append(row.Units, layer.Weights.Rows)
		row.Activations = append(row.Activations, activation)
		row.Weights = append(row.Weights, layer.Weights.Flat()...)
	}
	for _, l := range labels {
		row.ClassCounts = append(row.ClassCounts, len(l.Names))
		row.Classes = append(row.Classes, l.Names...)
	}
	return row
}

func decodeMLP(row schemas.MLP) (network mlp.Network) {
	weights, inputs := row.Weights, len(row.Mean)
	for l, units := range row.Units {
		count := units * (inputs + 1)
		rows := xslices.Rows(weights[:count], inputs+1)
		network = append(network, mlp.Layer{Weights: dense.FromRows(rows), Tanh: row.Activations[l] == "tanh"})
		weights, inputs = weights[count:], units
	}
	return network
}
