"""Running a checkpoint: in torch on any device, or as an int8 export on the CPU."""

import os

# ONNX Runtime reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
