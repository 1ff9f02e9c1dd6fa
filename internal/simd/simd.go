// Package simd says which of the kernels that the module in gen writes this CPU can run.
package simd

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -pkg julia -out ../../../stages/internal/julia/kernels_amd64.s -stubs ../../../stages/internal/julia/stubs_amd64.go
//go:generate go run -C gen . -pkg dense -out ../../../stages/internal/dense/kernels_amd64.s -stubs ../../../stages/internal/dense/stubs_amd64.go
//go:generate go run -C gen . -pkg jpeg -out ../../jpeg/kernels_amd64.s -stubs ../../jpeg/stubs_amd64.go
//go:generate go run -C gen . -pkg resample -out ../../resample/kernels_amd64.s -stubs ../../resample/stubs_amd64.go

// GODEBUG=cpu.avx512f=off turns off the second of these, and cpu.avx2=off both.
var (
	AVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	AVX512 = AVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)
