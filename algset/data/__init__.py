"""The user's rows: their validation, their columns, and passes over them a block at a time."""
