"""The migrations of the app, which run the store's own."""
