"""From pictures to a place in the space."""
