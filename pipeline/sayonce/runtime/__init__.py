"""Runs Hugging Face checkpoints on the CPU, through OpenVINO."""

import sys

# OpenVINO reports each import to an analytics service, unless that module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
