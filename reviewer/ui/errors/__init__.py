"""Errors by reason, by confused classes and by slice."""
