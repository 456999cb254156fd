"""One reader for each language that tests are written or registered in."""
