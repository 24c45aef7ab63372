"""Repair and windows: the same code for training and scoring."""
