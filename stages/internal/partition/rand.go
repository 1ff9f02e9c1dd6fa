// Package partition compares ways of dividing rows into groups.
package partition

// AdjustedRand is the index of Hubert and Arabie: 1 if two labellings of the
// same rows, at least two, group them alike, and 0 on average if by chance.
func AdjustedRand[L comparable](a, b []L) float64 {
	// Each row pairs with the earlier rows of its group.
	inA := map[L]float64{}
	inB := map[L]float64{}
	inBoth := map[[2]L]float64{}
	var pairsA, pairsB, pairsBoth float64
	for i := range a {
		both := [2]L{a[i], b[i]}
		pairsA += inA[a[i]]
		pairsB += inB[b[i]]
		pairsBoth += inBoth[both]
		inA[a[i]]++
		inB[b[i]]++
		inBoth[both]++
	}
	if pairsA == pairsBoth && pairsB == pairsBoth {
		return 1
	}
	n := float64(len(a))
	chance := pairsA * pairsB / (n * (n - 1) / 2)
	return (pairsBoth - chance) / ((pairsA+pairsB)/2 - chance)
}
