"""The order of stages, and the stamps that record it."""
