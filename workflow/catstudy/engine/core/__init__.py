"""What the kernels are built from: compilation, structs, arithmetic and random numbers."""
