"""The Dataset page: what the audit found in every split."""
