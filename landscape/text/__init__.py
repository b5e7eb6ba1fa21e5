"""What people read: messages and their translations, numbers, and the error for bad input."""
