"""An open goal: measure, have one task done, and measure again. `pursuit.py` is the loop."""
