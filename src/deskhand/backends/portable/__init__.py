"""Windows (UI Automation) and macOS (AX), through xa11y.

It has never run on either. It has run on xa11y's Linux build, and its Win32 calls under Wine.
What it says of xa11y's behaviour was read in the source of 0.15.4, the version that is pinned.
"""
