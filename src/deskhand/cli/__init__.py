"""The command line: arguments in, one line of JSON out."""
