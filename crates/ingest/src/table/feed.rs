//! Hands a file's rows to a table's body. Where there are threads, one reads while another types.

use std::sync::mpsc;

use crate::ReadError;
use crate::body::Body;
use crate::limits::{MIB, MOST_REVIEWED_BYTES};
use crate::row::{Row, Rows};

const PARCEL_ROWS: usize = 1_024;
const PARCEL_BYTES: usize = MIB / 4;
const PARCELS: usize = 4;

/// `is_too_large` is asked of the bytes stored so far, whenever they have grown.
pub fn feed(
    rows: &mut dyn Rows,
    body: &mut Body,
    file_bytes: u64,
    is_too_large: &dyn Fn(u64) -> bool,
) -> Result<(), ReadError> {
    let mut checked = 0;
    let mut check = |stored: u64| match std::mem::replace(&mut checked, stored) != stored
        && is_too_large(stored)
    {
        true => Err(ReadError::TableTooLarge),
        false => Ok(()),
    };
    if cfg!(not(target_family = "wasm")) && file_bytes > MOST_REVIEWED_BYTES {
        return in_parcels(rows, body, &mut check);
    }
    let mut row = Row::default();
    while rows.next_filled_into(&mut row)? {
        body.push(&row);
        check(body.columns().stored_bytes())?;
    }
    Ok(())
}

/// The same few parcels go to and fro, so that their rows keep their buffers.
fn in_parcels(
    rows: &mut dyn Rows,
    body: &mut Body,
    check: &mut dyn FnMut(u64) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    std::thread::scope(|threads| {
        let ((send, filled), (give_back, spent)) =
            (mpsc::channel::<(Vec<Row>, usize)>(), mpsc::channel());
        threads.spawn(move || {
            for (parcel, count) in filled {
                parcel[..count].iter().for_each(|row| body.push(row));
                give_back.send((parcel, body.columns().stored_bytes())).ok();
            }
        });
        let new = (0..PARCELS).map(|_| (vec![Row::default(); PARCEL_ROWS], 0));
        for (mut parcel, stored) in new.chain(spent) {
            check(stored)?;
            let (mut count, mut bytes, mut goes_on) = (0, 0, true);
            while goes_on && count < PARCEL_ROWS && bytes < PARCEL_BYTES {
                goes_on = rows.next_filled_into(&mut parcel[count])?;
                (count, bytes) = (count + usize::from(goes_on), bytes + parcel[count].bytes());
            }
            // Only a panic ends the other thread, and the scope passes that on.
            if send.send((parcel, count)).is_err() || !goes_on {
                break;
            }
        }
        Ok(())
    })
}
