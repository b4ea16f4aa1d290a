//! The page comes in two parts: the first screen, and the rest, which loads behind it.
//!
//! The build puts into the first part whatever `main` can reach without passing a `later!` function.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, join};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;

use crate::browser::load_charts;

const RETRY_MS: u32 = 2_000;

thread_local! {
    /// Whether a download has failed, and has not yet gone through.
    pub static IS_HELD_UP: ArcRwSignal<bool> = ArcRwSignal::new(false);
    static ARRIVAL: Shared<LocalBoxFuture<'static, ()>> = download().boxed_local().shared();
}

#[cfg(not(feature = "whole"))]
#[wasm_split_helpers::wasm_split(rest, fallible)]
fn load_rest() -> Result<(), wasm_split_helpers::SplitLoaderError> {
    Ok(())
}

#[cfg(feature = "whole")]
async fn load_rest() -> Result<(), ()> {
    Ok(())
}

async fn download() {
    join(
        retried(async || load_rest().await.is_ok()),
        retried(async || load_charts().await.is_ok()),
    )
    .await;
    IS_HELD_UP.with(|it| it.set(false));
}

async fn retried(attempt: impl AsyncFn() -> bool) {
    while !attempt().await {
        IS_HELD_UP.with(|it| it.set(true));
        TimeoutFuture::new(RETRY_MS).await;
    }
}

pub async fn arrival() {
    ARRIVAL.with(Shared::clone).await;
}

/// Declares an async function whose body is in the second part, and which waits for that.
macro_rules! later {
    ($(#[$doc:meta])* async fn $name:ident($($argument:ident: $kind:ty),*) -> $output:ty $body:block) => {
        $(#[$doc])*
        async fn $name($($argument: $kind),*) -> $output {
            #[cfg_attr(not(feature = "whole"), wasm_split_helpers::wasm_split(rest))]
            fn $name($($argument: $kind),*) -> futures::future::LocalBoxFuture<'static, $output> {
                Box::pin(async move { $body })
            }
            $crate::later::arrival().await;
            let work = $name($($argument),*);
            #[cfg(not(feature = "whole"))]
            let work = work.await;
            work.await
        }
    };
}

pub(crate) use later;
