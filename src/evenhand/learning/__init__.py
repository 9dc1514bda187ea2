"""What every kind's model shares: its file, its interface, calibration and metrics."""
