"""The recorder: following a person's clicks and typing, and drafting a plan from them."""
