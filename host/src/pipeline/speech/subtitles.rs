//! Segments as SubRip and WebVTT. What a model heard stays text: it can add no cue and no style.

use medialens_plugin_api::Segment;

use crate::{job::TextFormat, text};

/// The file, if the format is one of subtitles.
pub(crate) fn subtitles(segments: &[Segment], format: TextFormat) -> Option<String> {
    let (header, decimal_mark, escape): (_, _, fn(&str) -> String) = match format {
        TextFormat::Srt => (None, ',', escape_srt),
        TextFormat::Vtt => (Some("WEBVTT\n".into()), '.', escape_vtt),
        _ => return None,
    };
    let cue = |(segment, number): (&Segment, usize)| {
        let [start, end] = [segment.start_s, segment.end_s].map(|at| time(at, decimal_mark));
        // A blank line would end the cue.
        let line = Vec::from_iter(text::printable(&segment.text).split_whitespace()).join(" ");
        format!("{number}\n{start} --> {end}\n{}\n", escape(&line))
    };
    let cues = segments.iter().zip(1..).map(cue);
    Some(header.into_iter().chain(cues).map(|block: String| block + "\n").collect())
}

fn time(seconds: f64, decimal_mark: char) -> String {
    let all = (seconds * 1e3).round() as u64;
    let (hours, minutes, seconds) = (all / 3_600_000, all / 60_000 % 60, all / 1000 % 60);
    format!("{hours:02}:{minutes:02}:{seconds:02}{decimal_mark}{:03}", all % 1000)
}

fn escape_vtt(line: &str) -> String {
    line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// SubRip has no escapes. A word joiner, which does not show, breaks up what players would obey.
fn escape_srt(line: &str) -> String {
    let marks =
        [("<", "<\u{2060}"), ("{", "{\u{2060}"), ("\\", "\\\u{2060}"), ("-->", "--\u{2060}>")];
    marks.into_iter().fold(line.into(), |line, (mark, inert)| line.replace(mark, inert))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_cannot_become_markup_or_cues() {
        let words = "<b>A&B</b> {\\an8}\n\n2\r\n00:00:01,000 --> 00:00:02,000\x1b[2J";
        let segments = [Segment::new(59.9996, 3723.004, words)];
        assert_eq!(
            subtitles(&segments, TextFormat::Vtt).unwrap(),
            "WEBVTT\n\n1\n00:01:00.000 --> 01:02:03.004\n\
             &lt;b&gt;A&amp;B&lt;/b&gt; {\\an8} 2 00:00:01,000 --&gt; 00:00:02,000\n\n"
        );
        assert_eq!(
            subtitles(&segments, TextFormat::Srt).unwrap().replace('\u{2060}', "~"),
            "1\n00:01:00,000 --> 01:02:03,004\n\
             <~b>A&B<~/b> {~\\~an8} 2 00:00:01,000 --~> 00:00:02,000\n\n"
        );
    }
}
