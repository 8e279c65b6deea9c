"""The `catstudy` command. A module here runs one subcommand, and is imported only for it."""
