"""One style-free model of a docstring, and the styles that it is written in."""
