//! Turns bytes into text, a chunk at a time.
//!
//! Without a byte-order mark the encoding stays open until the first byte past ASCII, since every
//! candidate agrees until then. So a late accent needs no second reading.

use std::io::{self, ErrorKind, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, WINDOWS_1251};

use super::signature::{self, refuse_known_binary};
use crate::ReadError;
use crate::limits::MIB;

const CHUNK_BYTES: usize = MIB;
const KAZAKH: &str = "KZ-1048";
/// KZ-1048 is windows-1251 with these letters in place of those. encoding_rs does not have it.
const KAZAKH_LETTERS: [&str; 2] = ["ҚҺқһҰұӘӨҒҮөғәҢңү", "ЌЋќћЎўЈҐЄЇґєјЅѕї"];

pub struct Decoded<S> {
    source: S,
    bytes: Vec<u8>,
    progress: Progress,
    chosen: Option<&'static Encoding>,
    is_kazakh: bool,
}

#[derive(Default)]
struct Progress {
    started: bool,
    ended: bool,
    decoder: Option<Decoder>,
    guessed: bool,
    damaged: bool,
}

impl<S: Read + Seek> Decoded<S> {
    /// A byte-order mark wins over `label`.
    pub fn new(source: S, label: Option<&str>) -> Result<Self, ReadError> {
        let is_kazakh = label.is_some_and(|label| label.eq_ignore_ascii_case(KAZAKH));
        let known = |label: &str| {
            let encoding = Encoding::for_label_no_replacement(label.as_bytes());
            let encoding = encoding.or(is_kazakh.then_some(WINDOWS_1251));
            encoding.ok_or_else(|| {
                ReadError::BadChoice(format!("The encoding {}", crate::notes::quote(label)))
            })
        };
        let chosen = label.map(known).transpose()?;
        Ok(Self { source, bytes: Vec::new(), progress: Progress::default(), chosen, is_kazakh })
    }

    /// For the middle of a file that is known to be UTF-8.
    pub fn resume(source: S) -> Self {
        let decoder = Some(UTF_8.new_decoder_without_bom_handling());
        let progress = Progress { started: true, decoder, ..Progress::default() };
        Self { source, bytes: Vec::new(), progress, chosen: None, is_kazakh: false }
    }

    /// Whether the text so far is the file's very bytes.
    pub fn is_verbatim(&self) -> bool {
        self.encoding() == UTF_8.name() && !self.progress.damaged
    }

    pub fn encoding(&self) -> &'static str {
        match self.progress.decoder.as_ref().map_or(UTF_8, Decoder::encoding) {
            encoding if encoding == WINDOWS_1251 && self.is_kazakh => KAZAKH,
            encoding => encoding.name(),
        }
    }

    pub fn rewind(&mut self) -> io::Result<()> {
        self.progress = Progress::default();
        self.source.rewind()
    }

    pub fn ended(&self) -> bool {
        self.progress.ended
    }

    pub fn append_chunk(&mut self, text: &mut String) -> Result<(), ReadError> {
        let mut length = self.read_more(0)?;
        if !std::mem::replace(&mut self.progress.started, true) {
            length = self.read_at_least(signature::LENGTH, length)?;
            refuse_known_binary(&self.bytes[..length])?;
            self.progress.decoder = Encoding::for_bom(&self.bytes[..length])
                .map(|(encoding, _)| encoding)
                .or(self.chosen)
                .map(Encoding::new_decoder_with_bom_removal);
        }
        if self.progress.decoder.is_none() && !self.bytes[..length].is_ascii() {
            let first_foreign = Encoding::ascii_valid_up_to(&self.bytes[..length]);
            length = self.read_at_least(first_foreign + CHUNK_BYTES / 2, length)?;
            let encoding = detect(&self.bytes[..length], self.progress.ended);
            self.progress.guessed = encoding != UTF_8;
            self.progress.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        let (bytes, start) = (&self.bytes[..length], text.len());
        match &mut self.progress.decoder {
            None => text.push_str(&UTF_8.decode_without_bom_handling(bytes).0),
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(length).expect("a chunk is small"));
                let (_, _, replaced) = decoder.decode_to_string(bytes, text, self.progress.ended);
                self.progress.damaged |= replaced;
            }
        }
        if self.encoding() == KAZAKH {
            let [ours, theirs] = KAZAKH_LETTERS;
            let swap = |letter| {
                theirs.chars().zip(ours.chars()).find(|it| it.0 == letter).map_or(letter, |it| it.1)
            };
            let added = text.split_off(start);
            text.extend(added.chars().map(swap));
        }
        Ok(())
    }

    pub fn notes(&self) -> Vec<String> {
        let Some(decoder) = &self.progress.decoder else { return Vec::new() };
        let encoding = decoder.encoding().name();
        let mut notes = Vec::new();
        if self.progress.guessed {
            notes.push(format!(
                "The text was read as {encoding}. If letters look wrong, choose another encoding."
            ));
        }
        if self.progress.damaged {
            notes
                .push(format!("Some bytes are not valid {encoding}, and are shown as “\u{fffd}”."));
        }
        notes
    }

    fn read_at_least(&mut self, wanted: usize, mut length: usize) -> io::Result<usize> {
        while length < wanted && !self.progress.ended {
            length = self.read_more(length)?;
        }
        Ok(length)
    }

    /// Reads behind the `length` bytes that are there, and returns the new length.
    fn read_more(&mut self, length: usize) -> io::Result<usize> {
        if self.bytes.len() < length + CHUNK_BYTES {
            self.bytes.resize(length + CHUNK_BYTES, 0);
        }
        loop {
            match self.source.read(&mut self.bytes[length..length + CHUNK_BYTES]) {
                Ok(count) => {
                    self.progress.ended = count == 0;
                    return Ok(length + count);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

pub fn detect(bytes: &[u8], last: bool) -> &'static Encoding {
    // The detector says the same of valid UTF-8, only far more slowly.
    if !str::from_utf8(bytes).is_err_and(|error| last || error.error_len().is_some()) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, last);
    detector.guess(None, Utf8Detection::Allow)
}
