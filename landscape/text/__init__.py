"""What people read: numbers in words, and the error that bad input raises."""
