"""The pages. They only read, and need nothing from elsewhere."""
