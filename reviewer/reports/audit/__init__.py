"""An audit as JSON, as tables and as an HTML page."""
