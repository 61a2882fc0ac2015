"""The documents in `.planning/`: one parser per format."""
