"""What people would use instead: the same base model, left to write a whole answer."""
