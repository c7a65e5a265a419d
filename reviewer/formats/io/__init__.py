"""Bytes, text, JSON, XML, YAML and SQL, within limits, with failures as `InputError`."""
