"""The truth benchmark: what deskhand says, held against the model of the app that it acted on."""
