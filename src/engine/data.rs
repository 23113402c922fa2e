//! The tables under `data/`, which are built into the binary.

/// Reads one of the embedded tables.
pub fn embedded<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_yaml::from_str(text).expect("embedded tables are well formed, as their tests show")
}
