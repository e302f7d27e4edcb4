"""What the workspace holds, and the means to search it."""
