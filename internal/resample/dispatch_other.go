//go:build !amd64

package resample

func accelerated() kernels { return portable }
