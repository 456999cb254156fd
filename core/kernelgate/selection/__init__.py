"""Which tests a change affects."""
