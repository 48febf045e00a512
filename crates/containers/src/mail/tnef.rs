//! Outlook's messages as they are sent, in `winmail.dat`: a row of attributes, from [MS-OXTNEF].
//!
//! Old attributes each hold one value. Newer ones hold lists of the properties that a `.msg` has.

use medialens_plugin_api::{Error, Result};

use super::{
    Mail, Reader,
    mapi::{self, BINARY, DATA, INTEGER, LEGACY_STRING, Message, OBJECT, Properties, STRING},
};
use crate::damaged;

pub(crate) const SIGNATURE: &[u8] = b"\x78\x9f\x3e\x22";

// The numbers of attributes, without their types.
const FROM: u16 = 0x8000;
const SUBJECT: u16 = 0x8004;
const DATE_SENT: u16 = 0x8005;
const BODY: u16 = 0x800c;
const ATTACHMENT_DATA: u16 = 0x800f;
const ATTACHMENT_TITLE: u16 = 0x8010;
const ATTACHMENT_START: u16 = 0x9002;
const MESSAGE_PROPERTIES: u16 = 0x9003;
const RECIPIENTS: u16 = 0x9004;
const ATTACHMENT_PROPERTIES: u16 = 0x9005;
const CODE_PAGE: u16 = 0x9007;

const ATTACHMENT_LEVEL: u8 = 2;

/// An object starts with the identifier of its interface.
const GUID_BYTES: usize = 16;

/// Far more recipients and attachments than a server lets through.
const MAX_ITEMS: usize = 100_000;

/// All that the attributes say.
#[derive(Default)]
struct Attributes<'a> {
    message: Properties<'a>,
    /// The sender's local time.
    date: Option<String>,
    recipients: Vec<Properties<'a>>,
    attachments: Vec<Properties<'a>>,
    /// A checksum is wrong. Programs that change a message leave them so, and it is still read.
    is_altered: bool,
    is_cut: bool,
    damage: Option<Error>,
}

/// Bytes that are taken from the front.
struct Cursor<'a>(&'a [u8]);

pub(super) fn read(bytes: &[u8], reader: &mut Reader<'_, '_>) -> Result<Mail> {
    let Attributes { message, date, recipients, attachments, is_altered, is_cut, damage } =
        Attributes::parse(bytes);
    reader.damage = reader.damage.take().or(damage);
    let message = Message::new(&message);
    let mut mail = message.read(reader)?;
    let [to, cc] = [1, 2].map(|kind| {
        let rows =
            recipients.iter().filter(|it| mapi::integer(it, mapi::RECIPIENT_TYPE) == Some(kind));
        Vec::from_iter(rows.map(|row| message.recipient(row))).join(", ")
    });
    mail.absorb(Mail { to, cc, date: date.unwrap_or_default(), ..Mail::default() });

    let remark = "a checksum in winmail.dat is wrong, so what it holds may be damaged";
    mail.remarks.extend(is_altered.then(|| remark.into()));

    for (file, number) in attachments.iter().zip(1..) {
        match file.get(&(DATA, OBJECT)).and_then(|object| object.get(GUID_BYTES..)) {
            Some(inner) if inner.starts_with(SIGNATURE) => {
                reader.give(&message.name_of_message(file), false, Ok(inner))?;
            }
            Some(storage) => reader.give(&message.name(file), false, Ok(storage))?,
            None if is_cut
                && number == attachments.len()
                && !file.contains_key(&(DATA, BINARY)) =>
            {
                reader.give(&message.name(file), false, Err(damaged("it is cut short")))?;
            }
            None => message.attach(file, reader, &mut mail)?,
        }
    }
    Ok(mail)
}

impl<'a> Attributes<'a> {
    fn parse(bytes: &'a [u8]) -> Self {
        // A key of two bytes follows the signature.
        let (mut all, mut rest) = (Self::default(), Cursor(bytes.get(6..).unwrap_or_default()));
        // Servers add line ends and padding.
        let padding =
            bytes.iter().rev().take_while(|byte| matches!(byte, 0 | b'\r' | b'\n')).count();
        while rest.0.len() > padding {
            if all.attachments.len() == MAX_ITEMS {
                all.damage = Some(damaged(format!("winmail.dat has over {MAX_ITEMS} attachments")));
                break;
            }
            if all.take_attribute(&mut rest).is_none() {
                (all.is_cut, all.damage) = (true, Some(damaged("winmail.dat is cut off")));
                break;
            }
        }
        all
    }

    /// `None` if it is not all there.
    fn take_attribute(&mut self, rest: &mut Cursor<'a>) -> Option<()> {
        let (level, number, len) = (rest.take(1)?[0], rest.u32()? as u16, rest.u32()?);
        let value = rest.take(len as usize)?;
        let understood = match level {
            ATTACHMENT_LEVEL => self.add_to_attachment(number, value),
            _ => self.add_to_message(number, value),
        };
        if understood.is_none() {
            self.damage = Some(damaged("some properties in winmail.dat are broken"));
        }
        let sum = value.iter().fold(0_u16, |sum, byte| sum.wrapping_add((*byte).into()));
        // Old programs miscount the sums of some attributes that are not read here.
        let has_content =
            matches!(number, BODY | ATTACHMENT_DATA | MESSAGE_PROPERTIES | ATTACHMENT_PROPERTIES);
        self.is_altered |= sum != rest.u16()? && has_content;
        Some(())
    }

    fn add_to_message(&mut self, number: u16, value: &'a [u8]) -> Option<()> {
        let mut cursor = Cursor(value);
        let mut set = |key, value: &'a [u8]| {
            self.message.entry(key).or_insert(value.into());
        };
        match number {
            SUBJECT => set((mapi::SUBJECT, LEGACY_STRING), value),
            BODY => set((mapi::TEXT, LEGACY_STRING), value),
            // It is that of all strings here, whatever the message had in its store.
            CODE_PAGE => set((mapi::CODE_PAGE, INTEGER), value),
            FROM => {
                // After a header come a name, and an address such as `SMTP:a@example.com`.
                let mut texts =
                    value.get(8..)?.split(|byte| *byte == 0).filter(|it| !it.is_empty());
                let (name, address) = (texts.next(), texts.next());
                set((mapi::SENDER_NAME, LEGACY_STRING), name.unwrap_or_default());
                let address = address.and_then(|it| it.rsplit(|byte| *byte == b':').next());
                set((mapi::SENDER_ADDRESS, LEGACY_STRING), address.unwrap_or_default());
            }
            DATE_SENT => {
                let [year, month, day, hour, minute, second] = [(); 6].map(|()| cursor.u16());
                let date = format!("{:04}-{:02}-{:02}", year?, month?, day?);
                self.date = Some(format!("{date}T{:02}:{:02}:{:02}", hour?, minute?, second?));
            }
            MESSAGE_PROPERTIES => cursor.properties(&mut self.message)?,
            RECIPIENTS => {
                for _ in 0..cursor.u32()? {
                    let mut row = Properties::new();
                    cursor.properties(&mut row).filter(|()| self.recipients.len() < MAX_ITEMS)?;
                    self.recipients.push(row);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn add_to_attachment(&mut self, number: u16, value: &'a [u8]) -> Option<()> {
        let key = match number {
            ATTACHMENT_DATA => Some((DATA, BINARY)),
            ATTACHMENT_TITLE => Some((mapi::SHORT_FILE_NAME, LEGACY_STRING)),
            _ => None,
        };
        // Not every writer marks the start of each, and no file may replace another.
        let is_new =
            |file: &Properties<'_>| number == ATTACHMENT_DATA && file.contains_key(&(DATA, BINARY));
        if number == ATTACHMENT_START || self.attachments.last().is_none_or(is_new) {
            self.attachments.push(Default::default());
        }
        let file = self.attachments.last_mut()?;
        file.extend(key.map(|key| (key, value.into())));
        if number == ATTACHMENT_PROPERTIES { Cursor(value).properties(file) } else { Some(()) }
    }
}

impl<'a> Cursor<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(self.take(2)?.try_into().ok()?))
    }

    fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?))
    }

    /// Values are padded to four bytes.
    fn padded(&mut self, len: usize) -> Option<&'a [u8]> {
        let value = self.take(len)?;
        self.take((len.next_multiple_of(4) - len).min(self.0.len()));
        Some(value)
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let len = self.u32()?;
        self.padded(len as usize)
    }

    /// Takes a list of properties. Those before any damage are kept.
    fn properties(&mut self, all: &mut Properties<'a>) -> Option<()> {
        const MULTIPLE: u16 = 0x1000;

        for _ in 0..self.u32()? {
            let (form, number) = (self.u16()?, self.u16()?);
            if number >= mapi::FIRST_NAMED {
                self.take(GUID_BYTES)?;
                let is_string = self.u32()? != 0;
                if is_string {
                    self.counted()?
                } else {
                    self.take(4)?
                };
            }
            let size = match form & !MULTIPLE {
                OBJECT | LEGACY_STRING | STRING | BINARY => None,
                // Nothing, integers, a float, an error and a truth value.
                0x01..=0x04 | 0x0a | 0x0b => Some(4),
                // A double, money, times and a long integer.
                0x05..=0x07 | 0x14 | mapi::TIME => Some(8),
                0x48 => Some(GUID_BYTES),
                _ => return None,
            };
            let count = if size.is_none() || form & MULTIPLE != 0 { self.u32()? } else { 1 };
            for _ in 0..count {
                let value = match size {
                    Some(size) => self.padded(size)?,
                    None => self.counted()?,
                };
                let is_known = number == mapi::CODE_PAGE && all.contains_key(&(number, form));
                if !value.is_empty() && !is_known {
                    all.insert((number, form), value.into());
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use fastrand::Rng;

    use super::*;
    use crate::{MailBody, REST, members, types::MSG};

    fn attribute(level: u8, number: u16, value: &[u8]) -> Vec<u8> {
        let sum = value.iter().fold(0_u16, |sum, byte| sum.wrapping_add((*byte).into()));
        let head = [u32::from(number), value.len() as u32].map(u32::to_le_bytes);
        [&[level], head.as_flattened(), value, &sum.to_le_bytes()].concat()
    }

    fn counted(value: &[u8]) -> Vec<u8> {
        let padding = &[0; 3][..value.len().next_multiple_of(4) - value.len()];
        [&(value.len() as u32).to_le_bytes(), value, padding].concat()
    }

    /// A list in which this property follows a named one and one with several values.
    fn list(number: u16, form: u16, value: &[u8], random: &mut Rng) -> Vec<u8> {
        let name = counted(&vec![b'n'; random.usize(..9)]);
        let named =
            [&[0x0b, 0, 1, 0x80][..], &[7; 16], &[1, 0, 0, 0], &name, &[1, 0, 0, 0]].concat();
        let several = [&[0x1e, 0x10, 1, 0x60, 2, 0, 0, 0][..], &name, &name].concat();
        let tag = [form, number, 1, 0].map(u16::to_le_bytes);
        [&[3, 0, 0, 0][..], &named, &several, tag.as_flattened(), &counted(value)].concat()
    }

    #[test]
    fn every_file_comes_out_under_its_long_name_or_the_cut_shows() {
        let random = &mut Rng::with_seed(1);
        for _ in 0..200 {
            let mut attributes = vec![SIGNATURE.to_vec(), vec![1, 0]];
            let mut files = Vec::new();
            for number in 0..random.usize(1..4) {
                let name = format!("Счёт {}{number}.txt", "a".repeat(random.usize(..4)));
                let bytes = Vec::from_iter((0..random.usize(1..50)).map(|_| random.u8(64..)));
                let wide =
                    Vec::from_iter(name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes));
                let mut own = [
                    attribute(2, ATTACHMENT_TITLE, b"SHORT~1.TXT\0"),
                    attribute(2, ATTACHMENT_DATA, &bytes),
                    attribute(2, ATTACHMENT_PROPERTIES, &list(0x3707, STRING, &wide, random)),
                ];
                random.shuffle(&mut own);
                attributes
                    .extend([attribute(2, ATTACHMENT_START, &[1; 14])].into_iter().chain(own));
                files.push((name, Some(bytes)));
            }
            let whole = attributes.concat();
            assert_eq!(members(Cursor::new(&whole), MSG), files);

            let (before, last) = attributes.split_at(random.usize(2..attributes.len()));
            let cut = [&before.concat(), &last[0][..random.usize(1..last[0].len())]].concat();
            assert_eq!(members(Cursor::new(cut), MSG).pop(), Some((REST.into(), None)));
        }
    }

    #[test]
    fn an_attached_message_has_its_body_in_its_own_code_page() -> Result<()> {
        let page = attribute(1, CODE_PAGE, &[0xe5, 4, 0, 0, 0, 0, 0, 0]);
        let inner = [SIGNATURE, &[1, 0], &page, &attribute(1, BODY, b"\xd9\0")].concat();
        let object = list(DATA, OBJECT, &[&[7; 16], &inner[..]].concat(), &mut Rng::with_seed(1));
        let (title, object) =
            (attribute(2, ATTACHMENT_TITLE, b"Re\0"), attribute(2, ATTACHMENT_PROPERTIES, &object));
        let outer = [SIGNATURE, &[1, 0], &title, &object].concat();
        assert_eq!(members(Cursor::new(outer), MSG), [("Re.msg".into(), Some(inner.clone()))]);
        let bodies = Mail::read(&inner, MSG)?.bodies;
        assert_eq!(bodies, [MailBody::Text("Ω".into())]);
        Ok(())
    }
}
