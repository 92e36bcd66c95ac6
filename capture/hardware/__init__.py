"""A real target on a ChipWhisperer Lite, Pro or Husky."""

from hushsign.capture.hardware.board import HardwareBoard, connect, flash

__all__ = ["HardwareBoard", "connect", "flash"]
