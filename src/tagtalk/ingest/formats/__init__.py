"""Opens each kind of file as named columns of cells, whose meaning is worked out elsewhere."""
