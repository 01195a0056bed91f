name: whittle-packaging
channels: [conda-forge, nodefaults]
dependencies:
  - rattler-build=0.63.0
