"""Training, evaluation and benchmarks; nothing in the server imports this package."""
