"""Speed and memory on imported data, beside hand-written DuckDB SQL and pandas."""
