"""Lists what the GPU benchmark times, with the targets."""
