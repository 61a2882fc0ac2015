"""The project's settings, and how they are first found."""
