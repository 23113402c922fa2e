//! A line that pytest collects is never `unknown_test`.
