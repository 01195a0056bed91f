# A virtual display with software OpenGL, for the window's tests. It is kept apart from the main environment,
# where this Mesa would hide a desktop's own driver.
name: whittle-display
channels: [conda-forge]
dependencies:
  - xorg-xvfb-server=21.1.24
  - mesalib=26.2.3
