"""What the numba kernels share: the compiler settings and the SIMD lane type."""
