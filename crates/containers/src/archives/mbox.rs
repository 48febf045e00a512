//! mbox (RFC 4155): mails one after another, each after a postmark, which is a line that starts with `From `.

use std::{
    io::{self, BufRead, Read, Seek, SeekFrom},
    mem,
};

use medialens_plugin_api::Result;
use regex::bytes::regex;

use crate::{Member, Visit, damaged, mail::starts_with_field};

/// A longer line is read in pieces.
const MAX_LINE_BYTES: u64 = 64 << 10;

/// Reads as one mail, up to the next postmark.
struct Mailbox<R> {
    file: R,
    /// The line that is being given out, and how much of it has been.
    line: Vec<u8>,
    given: usize,
    /// The line after it, which is empty at the end, and where that starts in the file.
    next: Vec<u8>,
    next_at: u64,
    /// Its first postmark has no time, so the others need none.
    is_timeless: bool,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// With the `Content-Length` among them.
    Headers(Option<u64>),
    /// With where the mail says that it ends.
    Body(Option<u64>),
    /// With where it has been seen to end.
    MeasuredBody(u64),
    Postmark,
    End,
}

pub(crate) fn unpack(file: impl BufRead + Seek, visit: &mut Visit<'_>) -> Result<()> {
    let (mut mailbox, mut number) = (Mailbox::open(file).map_err(damaged)?, 0);
    while mailbox.place == Place::Postmark {
        (mailbox.place, number) = (Place::Headers(None), number + 1);
        visit(Member::streamed(format!("{number}.eml"), &mut mailbox))?;
        io::copy(&mut mailbox, &mut io::sink()).map_err(damaged)?;
    }
    // Every writer ends its last line, though a last boundary is an end too.
    let is_whole = mailbox.line.ends_with(b"\n") || mailbox.line.trim_ascii().ends_with(b"--");
    if is_whole { Ok(()) } else { Err(damaged("the mailbox is cut off within its last mail")) }
}

impl<R: BufRead + Seek> Mailbox<R> {
    fn open(file: R) -> io::Result<Self> {
        let (line, next, place) = (Vec::new(), Vec::new(), Place::Postmark);
        let mut mailbox =
            Self { file, line, given: 0, next, next_at: 0, is_timeless: false, place };
        mailbox.advance()?;
        // A byte order mark and blank lines may come first.
        while regex!(r"(?-u)^(\xef\xbb\xbf)?\s*$").is_match(&mailbox.line)
            && !mailbox.next.is_empty()
        {
            mailbox.advance()?;
        }
        (mailbox.is_timeless, mailbox.given) = (!has_time(&mailbox.line), mailbox.line.len());
        Ok(mailbox)
    }

    fn advance(&mut self) -> io::Result<()> {
        mem::swap(&mut self.line, &mut self.next);
        (self.given, self.next_at) = (0, self.next_at + self.line.len() as u64);
        self.next.clear();
        self.file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.next).map(drop)
    }

    /// Goes to the next line, and sees what it is.
    fn step(&mut self) -> io::Result<()> {
        if self.next.is_empty() {
            self.place = Place::End;
            return Ok(());
        }
        let (starts_line, follows_blank) = (self.line.ends_with(b"\n"), is_blank(&self.line));
        self.advance()?;
        if !starts_line {
            return Ok(());
        }
        if self.is_postmark(follows_blank) && !self.is_within_length()? {
            (self.place, self.given) = (Place::Postmark, self.line.len());
        } else if self.line.starts_with(b">") && regex!("^>+From ").is_match(&self.line) {
            self.given = 1;
        } else if let Place::Headers(length) = self.place {
            self.place = match is_blank(&self.line) {
                true => Place::Body(length.and_then(|length| self.next_at.checked_add(length))),
                false => Place::Headers(length.or_else(|| content_length(&self.line))),
            };
        }
        Ok(())
    }

    fn is_postmark(&self, follows_blank: bool) -> bool {
        let Some(rest) = self.line.strip_prefix(b"From ").map(<[u8]>::trim_ascii) else {
            return false;
        };
        // Some versions of Thunderbird write neither sender nor time.
        let is_bare = matches!(rest, b"" | b"-") || (self.is_timeless && !rest.contains(&b' '));
        let has_headers = starts_with_field(&self.next) || self.next.starts_with(b">From ");
        match has_time(&self.line) {
            // The file may be cut off before the first header has its colon.
            true => has_headers || !self.next.ends_with(b"\n"),
            false => has_headers && is_bare && follows_blank,
        }
    }

    /// mutt gives the length of a body instead of escaping the postmarks that it quotes. Other
    /// programs leave that header stale, so it counts only if a mail starts where it points.
    fn is_within_length(&mut self) -> io::Result<bool> {
        if let Place::Body(Some(end)) = self.place
            && self.next_at <= end
        {
            let (mut there, len) = (Vec::new(), self.file.seek(SeekFrom::End(0))?);
            self.file.seek(SeekFrom::Start(end.min(len)))?;
            self.file.by_ref().take(9).read_to_end(&mut there)?;
            self.file.seek(SeekFrom::Start(self.next_at + self.next.len() as u64))?;
            let is_true = end <= len && regex!(r"^(\r?\n)?(From |$)").is_match(&there);
            self.place = if is_true { Place::MeasuredBody(end) } else { Place::Body(None) };
        }
        Ok(matches!(self.place, Place::MeasuredBody(end) if self.next_at <= end))
    }
}

impl<R: BufRead + Seek> Read for Mailbox<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        while len < buffer.len() && !matches!(self.place, Place::Postmark | Place::End) {
            match (&self.line[self.given..]).read(&mut buffer[len..])? {
                0 => self.step()?,
                read => (self.given, len) = (self.given + read, len + read),
            }
        }
        Ok(len)
    }
}

/// Whether the line ends in a time, as `asctime` or a mail's `Date` writes it, with or without a zone.
fn has_time(line: &[u8]) -> bool {
    let time = regex!(
        r"(?x-u) \s [A-Za-z]{3} ,? \s+
        ( [A-Za-z]{3} \s+ \d\d? \s+ \d\d?:\d\d(:\d\d)? (\s+ [A-Z\d:+-]+){0,2} \s+ \d{4}
        | \d\d? \s+ [A-Za-z]{3} \s+ \d{4} \s+ \d\d?:\d\d(:\d\d)? )
        (\s+ [A-Z\d:()+-]+){0,2} (\s+ remote \s from \s \S+)? \s* $"
    );
    time.is_match(line)
}

fn content_length(line: &[u8]) -> Option<u64> {
    let (name, value) = line.split_at_checked("content-length:".len())?;
    let value = name.eq_ignore_ascii_case(b"content-length:").then_some(value)?;
    str::from_utf8(value).ok()?.trim().parse().ok()
}

fn is_blank(line: &[u8]) -> bool {
    matches!(line, b"\n" | b"\r\n")
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use crate::{REST, members, types::MBOX};

    const POSTMARKS: [&str; 8] = [
        "From - Mon Mar 16 10:00:00 2026",
        "From ",
        "From 1790000000000000001@xxx Mon Mar 16 10:00:00 +0000 2026",
        "From ann@example.com Mon Mar  2 10:00:00 2026",
        "From ann at example.com  Mon Mar  2 10:00:00 2026",
        "From \"a b\"@example.com Mon Mar 2 10:00 CET 2026",
        "From MAILER-DAEMON Mon Mar 16 10:00:00 2026 -0500",
        "From ann@example.com Mon, 16 Mar 2026 10:00:00 +0000 (UTC)",
    ];

    /// As they are stored, and as they were written.
    const TEXTS: [(&str, &str); 6] = [
        ("\nFrom Monday\nPrice: 99\n", ""),
        ("From our call on Mon Mar 16 10:00 we took this\nPrice: 99\n", ""),
        ("\nFrom a Mon Mar 16 10:00:00 2026\nwas its first line\n", ""),
        (">From here\n", "From here\n"),
        (">>From there\n", ">From there\n"),
        ("> From a quote\n", ""),
    ];

    #[test]
    fn a_mailbox_is_cut_at_its_postmarks_and_nowhere_else() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let end = if random.bool() { "\n" } else { "\r\n" };
            let (mut stored, mut mails) = (String::new(), Vec::new());
            for number in 1..random.usize(2..5) {
                // A first one without a time would make `From Monday` a postmark.
                let postmark = POSTMARKS[if number == 1 { 0 } else { random.usize(..8) }];
                let mut mail = format!("Content-Length: {}\n\n", random.usize(..3) * 7777);
                stored += &format!("{postmark}\n{mail}");
                for (escaped, text) in (0..random.usize(..4)).map(|_| TEXTS[random.usize(..6)]) {
                    stored += escaped;
                    mail += if text.is_empty() { escaped } else { text };
                }
                stored += "\n";
                let mail = (mail + "\n").replace('\n', end).into_bytes();
                mails.push((format!("{number}.eml"), Some(mail)));
            }
            let stored = stored.replace('\n', end);
            assert_eq!(members(Cursor::new(&stored), MBOX), mails, "{stored}");
            assert_eq!(members(Cursor::new(stored + "Tot"), MBOX).pop(), Some((REST.into(), None)));
        }
    }

    #[test]
    fn a_quoted_postmark_within_a_true_length_is_text() {
        let quoted = format!("{}\nSubject: a patch\n", POSTMARKS[0]);
        let mail = format!("Content-Length: {}\n\n{quoted}\n", quoted.len());
        let stored = format!("{}\n{mail}", POSTMARKS[3]).repeat(2);
        let expected = ["1.eml", "2.eml"].map(|name| (name.into(), Some(mail.clone().into())));
        assert_eq!(members(Cursor::new(stored), MBOX), expected);
    }
}
