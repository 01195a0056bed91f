# The linters of `./run lint`.
name: whittle-lint
channels: [conda-forge, nodefaults]
dependencies:
  - clang=22.1.0  # For its built-in headers.
  - clang-tools=22.1.0
  - ruff=0.16.9
  - mypy=2.3.0
