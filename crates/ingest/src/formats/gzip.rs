//! Gzipped text, unpacked as it is read.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use flate2::bufread::MultiGzDecoder;

use crate::ReadError;
use crate::limits::{MIB, check_expansion};

pub struct Unpacked<S> {
    /// `None` only after a rewind has failed.
    decoder: Option<MultiGzDecoder<BufReader<S>>>,
    given: u64,
}

impl<S: Read> Unpacked<S> {
    pub fn new(source: S) -> Self {
        Self { decoder: Some(MultiGzDecoder::new(BufReader::with_capacity(MIB, source))), given: 0 }
    }
}

impl<S: Read + Seek> Read for Unpacked<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let decoder = self.decoder.as_mut().ok_or(ErrorKind::NotSeekable)?;
        let length = decoder.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                io::Error::other(ReadError::damaged("gzip archive", error))
            }
            _ => error,
        })?;
        self.given += length as u64;
        check_expansion(decoder.get_mut().stream_position()?, self.given)
            .map_err(io::Error::other)?;
        Ok(length)
    }
}

/// It can only go back to the start.
impl<S: Read + Seek> Seek for Unpacked<S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let decoder = self.decoder.take().filter(|_| to == SeekFrom::Start(0));
        let mut source = decoder.ok_or(ErrorKind::NotSeekable)?.into_inner().into_inner();
        source.rewind()?;
        *self = Self::new(source);
        Ok(0)
    }
}
