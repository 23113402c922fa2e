//! YAML is judged as PyYAML judges it.
