"""One module for each `trax-sm` command, or for each group of commands."""
