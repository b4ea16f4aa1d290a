//! The trained parser in this process. Its encoder is found, or fetched, for the first question.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use asktab_parser::{Hypothesis, Input, Network};
use asktab_weights::{FILES, HUB, SOURCES, Source, cut, folder_name};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indicatif::{ProgressBar, ProgressStyle};
use ureq::Agent;
use ureq::tls::RootCerts;

use crate::serve::{kept_site, site_beside};

/// A folder with the encoder's files, or `none` to do without the parser.
const SETTING: &str = "ASKTAB_ENCODER";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

static NETWORK: LazyLock<Result<Mutex<Network>, String>> =
    LazyLock::new(|| load().map(Mutex::new).map_err(|error| format!("{error:#}")));

pub struct Trained;

impl Trained {
    pub fn unless_off() -> Option<&'static dyn asktab_analyst::Parser> {
        std::env::var_os(SETTING).is_none_or(|it| it != "none").then_some(&Self)
    }
}

impl asktab_analyst::Parser for Trained {
    /// A command's answer must not depend on how fast its weights arrive.
    fn is_ready(&self) -> bool {
        true
    }

    fn parse<'a>(
        &'a self,
        input: &'a Input,
    ) -> LocalBoxFuture<'a, Result<Vec<Hypothesis>, String>> {
        let parse = async {
            let mut network = NETWORK.as_ref()?.lock().map_err(|error| error.to_string())?;
            network.parse(input).map_err(|error| error.to_string())
        };
        parse.boxed_local()
    }
}

fn load() -> Result<Network> {
    let folder = match std::env::var_os(SETTING).filter(|it| !it.is_empty()) {
        Some(named) => PathBuf::from(named),
        None => installed()?,
    };
    let read = |names: [&str; 2]| -> Result<[Vec<u8>; 2]> {
        let [first, second] = names.map(|name| {
            let path = folder.join(name);
            std::fs::read(&path).with_context(|| path.display().to_string())
        });
        Ok([first?, second?])
    };
    // A folder may also be a copy of the hub's.
    let [layers, vocabulary] = match read(SOURCES.map(|it| it.name)) {
        Ok([model, tokenizer]) => cut([&model, &tokenizer])?,
        Err(_) => read(FILES)?,
    };
    Network::load([&layers, &vocabulary]).map_err(|error| anyhow!("{}: {error}", folder.display()))
}

/// The copy in a release's site, or else the one in the user's cache.
fn installed() -> Result<PathBuf> {
    let is_whole = |folder: &Path| FILES.iter().all(|it| folder.join(it).is_file());
    let mut of_sites =
        [site_beside()?].into_iter().chain(kept_site()).map(|it| it.join(folder_name()));
    if let Some(folder) = of_sites.find(|it| is_whole(it)) {
        return Ok(folder);
    }
    let cached =
        dirs::cache_dir().context("there is no cache folder")?.join("asktab").join(folder_name());
    if !is_whole(&cached) {
        std::fs::create_dir_all(&cached).with_context(|| cached.display().to_string())?;
        let [model, tokenizer] = &SOURCES;
        for (name, content) in FILES.iter().zip(cut([&fetch(model)?, &fetch(tokenizer)?])?) {
            let partial = tempfile::NamedTempFile::new_in(&cached)?;
            std::fs::write(&partial, content)?;
            partial.persist(cached.join(name))?;
        }
    }
    Ok(cached)
}

fn fetch(source: &Source) -> Result<Vec<u8>> {
    let url = format!("{HUB}/{}", source.name);
    eprintln!(
        "Fetching the parser's encoder, once: {url}. Set {SETTING} to a folder, or to none, to skip this."
    );
    // Nothing is sent and the content has a checksum, so an office's own certificates may be trusted.
    let tls = crate::http::tls().root_certs(RootCerts::PlatformVerifier).build();
    let agent = Agent::config_builder().tls_config(tls).timeout_connect(Some(CONNECT_TIMEOUT));
    let response =
        agent.build().new_agent().get(&url).call().context("its encoder could not be fetched")?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?;
    let (progress, mut content) = (ProgressBar::new(source.bytes).with_style(style), Vec::new());
    progress
        .wrap_read(response.into_body().into_reader())
        .take(source.bytes)
        .read_to_end(&mut content)?;
    progress.finish_and_clear();
    Ok(content)
}
