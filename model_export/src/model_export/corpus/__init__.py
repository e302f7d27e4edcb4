"""One corpus for all our models: folders in, functions out."""
