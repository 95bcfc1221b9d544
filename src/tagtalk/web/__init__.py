"""The web chat: a page, and the routes behind it."""
