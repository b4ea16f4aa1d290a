//! A file that tells how much of it has been read.

use std::cell::Cell;
use std::io::{Read, Result, Seek, SeekFrom};

pub struct Metered<'a, S> {
    source: S,
    position: u64,
    length: u64,
    share: &'a Cell<f64>,
}

impl<'a, S: Seek> Metered<'a, S> {
    pub fn new(mut source: S, share: &'a Cell<f64>) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        Ok(Self { source, position: length, length, share })
    }
}

impl<S: Read> Read for Metered<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = self.source.read(buffer)?;
        self.position += count as u64;
        self.share.set(self.position as f64 / self.length.max(1) as f64);
        Ok(count)
    }
}

impl<S: Seek> Seek for Metered<'_, S> {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        self.position = self.source.seek(to)?;
        Ok(self.position)
    }
}
