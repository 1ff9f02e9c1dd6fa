package samples

import (
	"context"
	"fmt"
	"math"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// ReadDistances loads a table of distances, and checks that it is one.
func ReadDistances(ctx context.Context, in *stage.In[schemas.Distances]) (Set, error) {
	all, err := in.Read(ctx)
	if err != nil {
		return Set{}, err
	}
	s := Set{Others: all.Others}
	for i, row := range all.Rows {
		if len(row.To) != len(all.Rows) {
			return s, fmt.Errorf("%s has %d distances, and the table %d rows; choose rows before measuring distances, not after",
				all.Describe(i), len(row.To), len(all.Rows))
		}
		s.Vectors = append(s.Vectors, row.To)
		for j, d := range row.To {
			switch {
			case !(d >= 0) || math.IsInf(d, 0):
				return s, fmt.Errorf("%s: distance %d is missing, negative or infinite", all.Describe(i), j+1)
			case j < i && math.Abs(d-s.Vectors[j][i]) > 1e-6*d:
				return s, fmt.Errorf("%s is %v from row %d, which is %v from it; distances must be symmetric",
					all.Describe(i), d, j+1, s.Vectors[j][i])
			}
		}
	}
	return s, nil
}
