//! The `tcc` command.

/// A build makes many small values on several threads, which this allocator does much faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tcc::run(std::env::args_os())
}
