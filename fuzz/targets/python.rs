#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| tcc::fuzz::python(text));
