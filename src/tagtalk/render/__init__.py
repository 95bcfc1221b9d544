"""Results as Plotly figures and HTML. Nothing here queries."""
