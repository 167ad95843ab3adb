"""Outside services: their settings and credentials, and reliable delivery to them."""
