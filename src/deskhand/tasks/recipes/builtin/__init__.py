"""The built-in recipes, a folder each. The modules beside them are what they share."""
