"""A bakery small enough to read in a minute."""
