"""Write a stub's body, or a whole function from a comment."""
