"""Databases. Each is a `Source` of `tagtalk.domain.query`."""
