"""The machinery under both games: compilation, records, random numbers and the shared kernels."""
