"""Choose a body by running its docstring's examples."""
