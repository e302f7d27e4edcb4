"""Getting, loading, prompting and scheduling the models."""
