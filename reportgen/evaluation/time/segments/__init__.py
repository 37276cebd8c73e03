"""The checks of each segment's scores, from day to day."""
