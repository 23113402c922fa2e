//! Which of an option's documented defaults applies.

use super::options::Facts;
use super::release::Release;

impl Facts {
    /// The default as text, in this release and this variant of the option's map.
    ///
    /// The tables write alternatives as `auto; true from 1.4` or `2 for NGram; -1 for SA`. The last
    /// one that applies wins.
    pub fn default_in(&self, release: Release, variant: Option<&str>) -> Option<&str> {
        self.default.as_deref()?.rsplit("; ").find_map(|alternative| {
            let (rest, series) = release_after(alternative, " in ");
            let (rest, since) = release_after(rest, " from ");
            let (value, only) =
                rest.split_once(" for ").map_or((rest, None), |(a, b)| (a, Some(b)));
            let applies = series.is_none_or(|series| series.series() == release.series())
                && since.is_none_or(|since| since <= release)
                && (only.is_none() || only == variant);
            applies.then_some(value)
        })
    }
}

/// `text` without its ending, if that is `word` and a release.
fn release_after<'t>(text: &'t str, word: &str) -> (&'t str, Option<Release>) {
    let parts =
        text.rsplit_once(word).and_then(|(rest, end)| Some((rest, Some(end.parse().ok()?))));
    parts.unwrap_or((text, None))
}

#[cfg(test)]
mod tests {
    use crate::engine::BUILT_IN;

    #[test]
    fn a_default_follows_the_release_and_the_variant() {
        let default = |path: &str, release: &str, variant| {
            let option = BUILT_IN.worker.at(path.split('.')).unwrap();
            option.facts.default_in(release.parse().unwrap(), variant)
        };
        assert_eq!(default("moe_config.backend", "1.2.1", None), Some("CUTLASS"));
        assert_eq!(default("moe_config.backend", "1.3.0", None), Some("AUTO"));
        assert_eq!(default("kv_cache_config.use_kv_cache_manager_v2", "1.4.0", None), Some("true"));
        let backend = "speculative_config.attention_backend";
        assert_eq!(default(backend, "1.4.0", Some("DSpark")), Some("AUTO"));
        assert_eq!(default(backend, "1.4.0", Some("DFlash")), Some("VANILLA"));
    }
}
