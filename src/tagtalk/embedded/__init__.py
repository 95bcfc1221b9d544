"""A small language model that runs on the CPU, with no key."""
