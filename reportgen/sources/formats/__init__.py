"""One reader for each kind of input. Each gives the user's columns and interprets none of them."""
