"""The pages. They change things only through the API, and need nothing from elsewhere."""
