//! A browser file read a slice at a time, so that its bytes are never all in memory.

use std::io::{Error, ErrorKind, Read, Result, Seek, SeekFrom};

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync, MessageChannel};

/// The first read only tells the format, and is then thrown away.
const FIRST_READ_BYTES: usize = 1 << 16;

pub struct BlobReader<P> {
    blob: Blob,
    position: u64,
    most_bytes: usize,
    /// Told the share of the file that lies before the position, after each read.
    on_progress: P,
}

impl<P> BlobReader<P> {
    pub fn new(blob: Blob, on_progress: P) -> Self {
        Self { blob, position: 0, most_bytes: FIRST_READ_BYTES, on_progress }
    }
}

impl<P: Fn(f64)> Read for BlobReader<P> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let start = self.position as f64;
        let wanted = buffer.len().min(std::mem::replace(&mut self.most_bytes, usize::MAX));
        let bytes = (self.blob.slice_with_f64_and_f64(start, start + wanted as f64))
            .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice))
            .map(|bytes| Uint8Array::new(&bytes))
            .map_err(|_| Error::other("it is a folder, or it changed since it was chosen"))?;
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        discard(&bytes).ok();
        self.position += length as u64;
        (self.on_progress)(self.position as f64 / self.blob.size().max(1.0));
        Ok(length)
    }
}

/// Frees a slice now, by sending it to nobody. Left to the collector, all of a file's slices would
/// stay until its reading ends; `ArrayBuffer.transfer` does not help in Chromium.
fn discard(bytes: &Uint8Array) -> std::result::Result<(), JsValue> {
    let channel = MessageChannel::new()?;
    channel.port1().post_message_with_transferable(&JsValue::NULL, &Array::of1(&bytes.buffer()))?;
    channel.port2().close();
    channel.port1().close();
    Ok(())
}

impl<P> Seek for BlobReader<P> {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.blob.size() as u64).checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
