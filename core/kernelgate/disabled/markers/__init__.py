"""Finding the markers that switch tests off."""
