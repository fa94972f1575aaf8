"""One module for each table that `make bench` prints, in alphabetical order."""
