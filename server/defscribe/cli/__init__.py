"""The features, from a terminal."""
