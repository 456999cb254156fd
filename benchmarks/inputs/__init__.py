"""Generated inputs. The same size always gives the same bytes."""
