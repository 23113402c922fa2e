# `language: python` builds with maturin, which keeps to Cargo.lock and fetches Rust if there is
# none. `language: rust` would ignore the lock file.

- id: tcc-drift
  name: tcc build --check
  description: Fail if the outputs differ from what the specs build. For another folder than specs/, set `args`.
  entry: tcc build --check
  language: python
  # Outputs may be anywhere, and deleting a file is drift too.
  always_run: true
  pass_filenames: false

- id: tcc-check
  name: tcc check
  description: Run the rules on specs, hand-written configs, test lists, waives.txt and the Python tests.
  entry: tcc check --ignore-unknown
  language: python
  files: \.(tcc|ya?ml|txt)$|(^|/)test_[^/]*\.py$
  # One process, so that a project is compiled and reported once.
  require_serial: true

- id: tcc-fmt
  name: tcc fmt
  description: Lay specs out in the one style.
  entry: tcc fmt
  language: python
  files: \.tcc$
  require_serial: true
