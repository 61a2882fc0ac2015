"""The ledger, and the checks and proofs whose results it holds."""
