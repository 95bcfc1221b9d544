"""Reads a model's prose, in English or Korean, into the things that it asserts."""
