#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| tcc::fuzz::yaml_edit(text));
