"""A question to its slots: names, periods, conditions and what is asked. Plain code, no model."""
