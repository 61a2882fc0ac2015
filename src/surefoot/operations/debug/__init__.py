"""A hunt: from a symptom, by a reproduction that Surefoot sees fail, to the same reproduction passing."""
