"""Times rows, and prints and stores their figures."""
