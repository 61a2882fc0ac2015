"""How risky a change is, and what that calls for."""
