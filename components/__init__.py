"""TFX components. They move artifacts; the logic is in `modules`."""
