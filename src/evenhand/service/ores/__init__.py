"""The ORES v3 and Lift Wing protocols, for any followed wiki."""
