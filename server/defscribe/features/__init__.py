"""One folder a feature: a module and a place in, plain data out."""
