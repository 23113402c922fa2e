//! What srtctl and the perf-sanity runner refuse is found, and what they take is not.
