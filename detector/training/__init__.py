"""ConDA training: data, augmentation, losses, the loop and calibration."""
