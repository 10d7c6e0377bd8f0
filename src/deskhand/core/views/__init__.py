"""What of a tree is shown, as JSON or as text, within a budget or as a difference."""
