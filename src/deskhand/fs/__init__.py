"""File operations that can be undone: renames, the vault, and a simulated tree for previews."""
