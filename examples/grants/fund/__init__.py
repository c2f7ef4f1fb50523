"""A fund that gives small grants to community groups."""
