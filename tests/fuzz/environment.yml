# The compiler behind `./run fuzz`. GCC has no libFuzzer.
name: whittle-fuzz
channels: [conda-forge, nodefaults]
dependencies:
  - clangxx=22.1.0
  - compiler-rt=22.1.0
