//! Data in an address's fragment, which browsers send to no server.
//!
//! The fragment is `KIND=VERSION.LENGTH.DATA`, where the data is JSON, compressed by zlib and
//! written in URL-safe Base64. Its length tells a link that was cut off from a damaged one.

use asktab_sql::Refusal;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::Serialize;
use serde::de::DeserializeOwned;

const VERSION: u64 = 1;
/// Within what every browser's address bar takes.
const MAX_CHARS: usize = 60_000;
const MAX_BYTES: usize = 1_000_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This link is cut off. Ask for it again, and copy all of it.")]
    CutOff,
    #[error("This link is damaged. Ask for it again.")]
    Damaged,
    #[error("This link was made by a newer Asktab. Reload the page to update.")]
    Newer,
    #[error("This is more than a link can hold.")]
    TooLarge,
    #[error("This link's query is refused. {0}")]
    Refused(#[from] Refusal),
}

pub(crate) fn write(prefix: &str, content: &impl Serialize) -> Result<String, LinkError> {
    let json = serde_json::to_vec(content).expect("a link is plain data");
    let data = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 9));
    let fits = json.len() <= MAX_BYTES && data.len() <= MAX_CHARS;
    fits.then(|| format!("{prefix}{VERSION}.{}.{data}", data.len())).ok_or(LinkError::TooLarge)
}

/// `None` where the fragment is no such link at all. What follows the data, such as the full stop of
/// a message, is ignored.
pub(crate) fn read<T: DeserializeOwned>(
    prefix: &str,
    fragment: &str,
) -> Option<Result<T, LinkError>> {
    let is_stump = fragment.len() > 1 && prefix.starts_with(fragment);
    fragment.strip_prefix(prefix).or(is_stump.then_some("")).map(unpack)
}

fn unpack<T: DeserializeOwned>(text: &str) -> Result<T, LinkError> {
    let number = |digits: &str| digits.parse::<u64>().map_err(|_| LinkError::Damaged);
    let (version, rest) = text.split_once('.').ok_or(LinkError::CutOff)?;
    if number(version)? != VERSION {
        return Err(LinkError::Newer);
    }
    let (length, rest) = rest.split_once('.').ok_or(LinkError::CutOff)?;
    let length =
        Some(number(length)?).filter(|it| *it <= MAX_CHARS as u64).ok_or(LinkError::TooLarge)?;
    let data = rest.as_bytes().get(..length as usize).ok_or(LinkError::CutOff)?;
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Damaged)?;
    let json =
        decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                _ => LinkError::Damaged,
            }
        })?;
    serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)
}
