"""The `hushsign` command: one module per subcommand."""
