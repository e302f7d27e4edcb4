"""One module a code action: its kind, when it is offered, and what it does."""
