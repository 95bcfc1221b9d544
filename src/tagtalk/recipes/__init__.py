"""What goes into each kind of dashboard and report."""
