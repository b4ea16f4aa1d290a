//! Hands a file's rows to a table's body. Where there are threads, one reads while another types.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use crate::ReadError;
use crate::body::Body;
use crate::column::CACHED_ROWS;
use crate::limits::{MIB, MOST_REVIEWED_BYTES};
use crate::row::{Batches, Row, Rows};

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
    let has_threads = cfg!(not(target_family = "wasm"));
    if let Some(mut batches) = rows.batches() {
        if has_threads {
            return in_batches(batches, body, &mut check);
        }
        return batches.try_for_each(|batch| {
            body.push_batch(&batch?);
            check(body.columns().stored_bytes())
        });
    }
    if has_threads && file_bytes > MOST_REVIEWED_BYTES {
        return in_parcels(rows, body, &mut check);
    }
    let mut parcel = vec![Row::default(); CACHED_ROWS];
    loop {
        let (count, goes_on) = fill(&mut parcel, rows)?;
        body.push_rows(&parcel[..count]);
        check(body.columns().stored_bytes())?;
        if !goes_on {
            return Ok(());
        }
    }
}

/// Gives how many rows it read, and whether there may be more.
#[inline(never)]
fn fill(parcel: &mut [Row], rows: &mut dyn Rows) -> Result<(usize, bool), ReadError> {
    let (mut count, mut bytes) = (0, 0);
    while count < parcel.len() && bytes < PARCEL_BYTES {
        if !rows.next_filled_into(&mut parcel[count])? {
            return Ok((count, false));
        }
        (count, bytes) = (count + 1, bytes + parcel[count].bytes());
    }
    Ok((count, true))
}

fn in_batches(
    batches: Batches,
    body: &mut Body,
    check: &mut dyn FnMut(u64) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let stored = AtomicU64::new(0);
    std::thread::scope(|threads| {
        let (send, read) = mpsc::sync_channel(PARCELS);
        threads.spawn(|| {
            for batch in read {
                body.push_batch(&batch);
                stored.store(body.columns().stored_bytes(), Ordering::Relaxed);
            }
        });
        for batch in batches {
            check(stored.load(Ordering::Relaxed))?;
            if send.send(batch?).is_err() {
                break;
            }
        }
        Ok::<_, ReadError>(())
    })?;
    check(stored.into_inner())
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
                body.push_rows(&parcel[..count]);
                give_back.send((parcel, body.columns().stored_bytes())).ok();
            }
        });
        let new = (0..PARCELS).map(|_| (vec![Row::default(); PARCEL_ROWS], 0));
        for (mut parcel, stored) in new.chain(spent) {
            check(stored)?;
            let (count, goes_on) = fill(&mut parcel, rows)?;
            // Only a panic ends the other thread, and the scope passes that on.
            if send.send((parcel, count)).is_err() || !goes_on {
                break;
            }
        }
        Ok(())
    })
}
