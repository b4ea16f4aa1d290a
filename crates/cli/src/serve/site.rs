//! The built page's files. They are the public site's, and hold nothing of the person's.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::http::header::{CACHE_CONTROL, X_FRAME_OPTIONS};
use axum::response::Html;
use axum::routing::get;
use flate2::read::GzDecoder;

/// By this the page knows to start no worker.
const MARK: &str = r#"<meta name="asktab-companion" />"#;
const INDEX: &str = "index.html";

pub struct Site {
    folder: PathBuf,
    page: String,
}

impl Site {
    /// In a release it lies beside the program. Otherwise it is the newest of the checkout's two builds
    /// and the one from an archive.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let built =
            |folder: &PathBuf| folder.join(INDEX).metadata().and_then(|it| it.modified()).ok();
        let beside = site_beside()?;
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let others =
            ["dist", "target/site"].map(|it| checkout.join(it)).into_iter().chain(kept_site());
        let folder = match named {
            Some(archive) if archive.is_file() => {
                Some(unpack(archive).with_context(|| archive.display().to_string())?)
            }
            Some(folder) => Some(folder.to_owned()),
            None => {
                [beside].into_iter().chain(others.max_by_key(built)).find(|it| built(it).is_some())
            }
        };
        let folder = folder.context(concat!(
            "The page's files are missing. Download asktab-",
            env!("CARGO_PKG_VERSION"),
            "-site.tar.gz from the release and name it once with --site, or run cargo xtask build",
        ))?;
        let index = folder.join(INDEX);
        let page = std::fs::read_to_string(&index).with_context(|| index.display().to_string())?;
        ensure!(page.contains("</head>"), "{} is not Asktab's page", index.display());
        Ok(Self { page: page.replacen("</head>", &format!("{MARK}</head>"), 1), folder })
    }

    pub fn routes(self) -> Router {
        let headers = [(X_FRAME_OPTIONS, "DENY"), (CACHE_CONTROL, "no-cache")];
        let page = get(async move || (headers, Html(self.page)));
        asktab_loopback::files(&self.folder).route("/", page.clone()).route("/index.html", page)
    }
}

/// Where a release has its site.
pub fn site_beside() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.canonicalize()?.with_file_name("site"))
}

/// Where an archive's site stays. A page speaks only to the program of its own version.
pub fn kept_site() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("asktab").join(concat!("site-", env!("CARGO_PKG_VERSION"))))
}

/// A failure leaves an earlier site as it was.
fn unpack(archive: &Path) -> Result<PathBuf> {
    let folder = kept_site().context("there is no cache folder to unpack it in")?;
    let cache = folder.parent().expect("it is in the cache");
    std::fs::create_dir_all(cache)?;
    let scratch = tempfile::tempdir_in(cache)?;
    let mut files = tar::Archive::new(GzDecoder::new(File::open(archive)?));
    files.set_preserve_mtime(false);
    files.unpack(scratch.path()).context("it is no whole .tar.gz archive")?;
    let site = scratch.path().join("site");
    ensure!(
        site.join(INDEX).is_file(),
        "it is not the site's archive, whose name ends in -site.tar.gz"
    );
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::rename(site, &folder)?;
    Ok(folder)
}
