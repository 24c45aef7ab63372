"""The network, its checkpoint folder, and the engine that runs it."""
