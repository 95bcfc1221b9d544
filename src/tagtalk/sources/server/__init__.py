"""What SQL servers have in common. Each one adds an `Engine` to talk to and a `Dialect`."""
