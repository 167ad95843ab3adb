"""The `tunediff` command, a module for each subcommand."""
