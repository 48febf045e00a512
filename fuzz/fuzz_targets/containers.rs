//! Archives and mail: a mail that unpacks can be read, and its attachments are as long as they claim.
#![no_main]

use std::io::{self, Cursor, Read};

use medialens_containers::{Mail, types, unpack};
use medialens_text::decode;

/// The host's allowance does this for the product.
const MAX_MEMBER_BYTES: u64 = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let binary = types::of_binary(bytes, Cursor::new(bytes)).ok().flatten();
    let mime = binary.or_else(|| types::of_text(&decode(bytes), false)).unwrap_or(types::EML);
    let is_mail = types::MAILS.contains(&mime);
    let unpacked = unpack(Cursor::new(bytes), mime, None, &mut |member| {
        if let Ok(content) = member.content {
            let len = io::copy(&mut content.take(MAX_MEMBER_BYTES), &mut io::sink()).ok();
            assert!(!is_mail || len == member.size.map(|size| size.min(MAX_MEMBER_BYTES)));
        }
        Ok(())
    });
    if is_mail {
        assert_eq!(Mail::read(bytes, mime).is_ok(), unpacked.is_ok());
    }
});
