//! A line on the terminal for work that takes over a second.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// The stages of one command.
pub struct Progress {
    started: Instant,
    is_shown: bool,
}

impl Progress {
    pub fn new(is_wanted: bool) -> Self {
        Self { started: Instant::now(), is_shown: is_wanted && std::io::stderr().is_terminal() }
    }

    /// Runs a stage whose length is unknown.
    pub fn during<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        self.counting(stage, None, |_| work())
    }

    /// Runs a stage that calls its argument once for each of `total` steps.
    pub fn counting<T>(
        &self,
        stage: &str,
        total: Option<usize>,
        work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
    ) -> T {
        if !self.is_shown {
            return work(&|| {});
        }
        let done = &AtomicUsize::new(0);
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut has_drawn = false;
                while ended.recv_timeout(REDRAW_EVERY) == Err(RecvTimeoutError::Timeout) {
                    let elapsed = self.started.elapsed();
                    if elapsed >= QUIET_FOR {
                        let count = total.map_or(String::new(), |total| {
                            format!(" {} of {total}", done.load(Ordering::Relaxed))
                        });
                        has_drawn = write!(
                            std::io::stderr(),
                            "\r\x1b[K{stage}{count} ({:.1} s)",
                            elapsed.as_secs_f32()
                        )
                        .is_ok();
                    }
                }
                if has_drawn {
                    write!(std::io::stderr(), "\r\x1b[K").ok();
                }
            });
            let _running = running;
            work(&|| {
                done.fetch_add(1, Ordering::Relaxed);
            })
        })
    }
}
