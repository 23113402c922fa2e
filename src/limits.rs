//! The stated limits on input. Past any of them comes a quick error that names it.

/// Bytes in one input file.
pub const FILE_BYTES: usize = 16 << 20;
/// Lines in one `.txt` file.
pub const LIST_LINES: usize = 500_000;
/// Tokens in one top-level declaration, which the parser holds all at once.
pub const DECLARATION_TOKENS: usize = 1_000_000;
/// Tests in one project.
pub const TESTS: usize = 200_000;
/// Depth of brackets, of values, and of `use`.
pub const NESTING: usize = 64;
/// Values that wait for one another.
pub const REFERENCES: usize = 256;
/// Expressions open at once, over a whole chain of references. It bounds the stack.
pub const OPEN_EXPRESSIONS: usize = 2048;
/// Elements, or bytes of text, in one value with everything shared written out.
pub const VALUE_SIZE: usize = 1_000_000;
/// Steps that each test may take freely. An ordinary one takes about a thousand.
pub const STEPS_PER_TEST: u64 = 10_000;
/// Steps that a whole project may take beyond the allowance of its tests.
pub const SPARE_STEPS: u64 = 20_000_000;
/// Stack of every thread that parses or evaluates; the depth limits fit it in a debug build.
pub const STACK_BYTES: usize = 32 << 20;
