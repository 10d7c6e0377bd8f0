"""Sending actions: the pipeline, and the routes by focus, keyboard, pointer and scrolling."""
