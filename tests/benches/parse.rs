//! Shows that `parse` takes ten times as long, not a hundred, on ten times the input.
//!
//! Run it with `cargo bench --bench parse`. It fails if any kind of message grows faster.

use std::{hint::black_box, process::ExitCode, time::Duration};

use rustix::time::{ClockId, clock_gettime};

const LARGE: usize = 4_000_000;

/// Well above ten, since a large message also outgrows the caches, and well below a hundred.
const MAX_GROWTH: f64 = 30.0;

/// A name, what the message starts with, and what it then repeats.
const MESSAGES: &[(&str, &str, &str)] = &[
    ("prose", "MEDIA:/t/a.png\n", "An ordinary line with `code` and *emphasis*.\n"),
    ("bare prefixes", "", "MEDIA:"),
    ("paths that never end", "", "media:/a b "),
    ("one endless path", "MEDIA:/", "a.b "),
    ("one endless URL", "MEDIA:http://h/", "(é."),
    ("an endless list", "MEDIA:", "a.png "),
    ("tokens on one line", "", "MEDIA:a.png b "),
    ("unclosed quotes", "", "media:“a media:'a media:<a "),
    ("voice tags", "", "\n \n[[audio_as_voice]]"),
    ("unclosed voice tags", "", "[[audio_as_voice \t"),
    ("emphasis", "`a` MEDIA:a.png ", "*a **b _c "),
    ("mismatched emphasis", "`a` MEDIA:a.png ", "*a_ "),
    ("emphasized tags", "", "*[[audio_as_voice]]_"),
    ("backticks", "MEDIA:a.png ", "`a``b```c "),
    ("open brackets", "`a` MEDIA:a.png ", "[a](<b ![["),
    ("nested brackets", "`a` MEDIA:a.png ", "[ (]("),
    ("open comments", "`a` MEDIA:a.png ", "<!-- <a <? <![CDATA["),
    ("nested quotes", "`a` MEDIA:a.png\n", "> "),
    ("nested lists", "`a` MEDIA:a.png\n", "- + "),
    ("definitions", "`a` MEDIA:a.png\n\n", "[a]: b\n[a]\n\n"),
];

/// Pieces for seeded random messages, to find what the list above does not think of.
const PIECES: &[&str] = &[
    "MEDIA:",
    "media:",
    "/",
    ".png",
    "a",
    " ",
    "    ",
    "\n",
    "\n\n",
    "`",
    "```",
    "*",
    "_",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "\"",
    "'",
    "\\",
    "- ",
    "1. ",
    "!",
    "&",
    "http://h",
    "[[audio_as_voice]]",
];

fn main() -> ExitCode {
    let mut linear = true;
    let mut report = |name: &str, (time, growth): (Duration, f64)| {
        println!("{name:<40} {:>8.1} ms {growth:>6.1}x", time.as_secs_f64() * 1e3);
        linear &= growth < MAX_GROWTH;
    };
    println!("{:<40} {:>11} {:>7}", "message", "at 4 MB", "growth");
    for (name, start, unit) in MESSAGES {
        report(name, measure(start, unit));
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let unit: String =
            (0..random.usize(2..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        report(&format!("{unit:?}"), measure("`a` MEDIA:a.png\n", &unit));
    }
    if linear { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The time for a large message, and how many times that of a tenth of it that is.
fn measure(start: &str, unit: &str) -> (Duration, f64) {
    let time = |bytes: usize| {
        let message = format!("{start}{}", unit.repeat(bytes / unit.len()));
        let once = |_| {
            let before = cpu_time();
            drop(black_box(medialens::parse(black_box(&message))));
            cpu_time() - before
        };
        (0..3).map(once).min().unwrap_or_default()
    };
    let (small, large) = (time(LARGE / 10), time(LARGE));
    (large, large.div_duration_f64(small))
}

/// Unlike the time on the clock, this does not count waiting for a busy machine.
fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
