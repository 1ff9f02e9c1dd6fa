//go:build !amd64

package jpeg

func accelerated() kernels { return portable }
