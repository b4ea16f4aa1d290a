//! The built page's files. They are the public site's, and hold nothing of the person's.

use std::fs::File;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tiny_http::{Response, ResponseBox};

use super::{header, refusal};

/// By this the page knows to start no worker.
const MARK: &str = r#"<meta name="asktab-companion" />"#;

pub struct Site {
    folder: PathBuf,
    page: String,
}

impl Site {
    /// In a release it lies beside the program. Otherwise it is the newer of the checkout's two builds.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let built = |folder: &PathBuf| {
            folder.join("index.html").metadata().and_then(|it| it.modified()).ok()
        };
        let beside = std::env::current_exe()?.canonicalize()?.with_file_name("site");
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let of_checkout =
            ["dist", "target/site"].map(|it| checkout.join(it)).into_iter().max_by_key(built);
        let folder = named
            .map(Path::to_owned)
            .or([beside].into_iter().chain(of_checkout).find(|it| built(it).is_some()));
        let folder = folder.context(
            "The page's files are missing. Keep the folder site beside this program, name it with --site, or run cargo xtask build",
        )?;
        let index = folder.join("index.html");
        let page = std::fs::read_to_string(&index).with_context(|| index.display().to_string())?;
        ensure!(page.contains("</head>"), "{} is not Asktab's page", index.display());
        Ok(Self { page: page.replacen("</head>", &format!("{MARK}</head>"), 1), folder })
    }

    pub fn file(&self, path: &str) -> ResponseBox {
        let asked = Path::new(path.trim_start_matches('/'));
        let is_within = asked.components().all(|it| matches!(it, Component::Normal(_)));
        let own = Some(self.folder.join(asked)).filter(|it| is_within && it.is_file());
        let (response, kind) = match (path, own.and_then(|it| File::open(it).ok())) {
            ("/" | "/index.html", _) => {
                let page = Response::from_data(self.page.clone())
                    .with_header(header("X-Frame-Options", "DENY"));
                (page.boxed(), mime_guess::mime::TEXT_HTML_UTF_8)
            }
            (_, Some(file)) => (
                Response::from_file(file).boxed(),
                mime_guess::from_path(asked).first_or_octet_stream(),
            ),
            (_, None) => return refusal(404, "There is nothing here."),
        };
        response
            .with_header(header("Content-Type", kind.as_ref()))
            .with_header(header("Cache-Control", "no-cache"))
    }
}
