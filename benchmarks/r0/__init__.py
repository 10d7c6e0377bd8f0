"""R0: does a task leave nothing behind, whatever goes wrong and whenever?"""
