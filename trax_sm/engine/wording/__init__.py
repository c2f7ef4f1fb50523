"""What people read: messages, their translations, and values as a locale writes them."""
