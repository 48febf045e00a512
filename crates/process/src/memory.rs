//! Watching this process's memory, where the system will not limit it.

use std::{thread, time::Duration};

use nix::sys::resource::{UsageWho, getrusage};

const INTERVAL: Duration = Duration::from_millis(20);

/// The unit in which the system reports the peak.
const PEAK_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

/// Calls `react` on a thread of its own, once this process has had over `max_bytes` resident.
pub fn when_memory_exceeds(max_bytes: u64, react: impl FnOnce() + Send + 'static) {
    thread::spawn(move || {
        while peak_bytes() <= max_bytes {
            thread::sleep(INTERVAL);
        }
        react();
    });
}

fn peak_bytes() -> u64 {
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss() as u64 * PEAK_UNIT)
}

#[cfg(test)]
mod tests {
    use std::{hint::black_box, sync::mpsc};

    use super::*;

    #[test]
    fn it_reacts_above_the_limit_and_not_below() {
        let (limit, (sender, reactions)) = (peak_bytes() + (64 << 20), mpsc::channel());
        when_memory_exceeds(limit, move || sender.send(()).unwrap());
        assert!(reactions.recv_timeout(5 * INTERVAL).is_err());
        black_box(vec![1_u8; limit as usize]);
        reactions.recv_timeout(Duration::from_secs(60)).unwrap();
    }
}
