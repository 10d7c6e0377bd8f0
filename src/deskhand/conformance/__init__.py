"""The conformance suite behind `verify`: real commands, judged by what a test app reports."""
