"""The benchmark's app: one model, and a window for it in each toolkit.

A window draws `model.LAYOUT`, passes what its toolkit signals to `Model.handle`, and carries out
the updates that come back. To add a toolkit, write that window and list it in `apps.TOOLKITS`.
"""
