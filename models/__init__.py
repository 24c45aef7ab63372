"""The bundled checkpoint, installed as `detector.models`."""
