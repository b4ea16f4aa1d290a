//! Finds the tools that a build needs, and installs those that are missing.
//!
//! Tools and cargo's target folder live in the user's cache folder, so that a fresh clone does not
//! build DataFusion again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

const RUST: &str = "1.96.0";
const BINARYEN: &str = "121";
const PYTORCH: &str = "2.14.1";
const TRINO: &str = "434";
const OLLAMA: &str = "0.24.0";
const TEST_MODEL: &str = "SmolLM2-360M-Instruct";
const TEST_MODEL_FILES: &[&str] = &[
    "config.json",
    "generation_config.json",
    "merges.txt",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
];
pub const WASM: &str = "wasm32-unknown-unknown";

pub struct Tools<'a> {
    shell: &'a Shell,
    cache: PathBuf,
}

impl<'a> Tools<'a> {
    /// Leaves `shell` ready to build the program, which needs nothing but Rust.
    pub fn for_program(shell: &'a Shell) -> Result<Self> {
        let cache = dirs::cache_dir().context("there is no cache folder")?.join("asktab");
        let tools = Self { shell, cache: shell.create_dir(cache)? };
        tools.target_folder()?;
        Ok(tools)
    }

    /// Leaves `shell` with everything on its `PATH` that building the site needs.
    pub fn for_building(shell: &'a Shell) -> Result<Self> {
        let tools = Self::for_program(shell)?;
        tools.rust()?;
        tools.clang()?;
        tools.node_packages()?;
        Ok(tools)
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.shell.var_os("PATH"), self.shell.current_dir()).ok()
    }

    fn version_of(&self, program: &str) -> String {
        let found = self.find(program);
        found.and_then(|path| cmd!(self.shell, "{path} --version").read().ok()).unwrap_or_default()
    }

    /// Puts a tool's own folder in the cache first on `PATH`, whether or not it is filled yet.
    fn prefer(&self, name: &str) -> Result<PathBuf> {
        let prefix = self.cache.join(name);
        let rest = self.shell.var_os("PATH").unwrap_or_default();
        let folders = [prefix.join("bin")].into_iter().chain(std::env::split_paths(&rest));
        self.shell.set_var("PATH", std::env::join_paths(folders)?);
        Ok(prefix)
    }

    /// Gives whether conda-forge was there to install from.
    fn conda(&self, prefix: &Path, packages: &[String]) -> Result<bool> {
        if self.find("micromamba").is_none() {
            return Ok(false);
        }
        self.shell.remove_path(prefix)?;
        cmd!(
            self.shell,
            "micromamba create -y -q -p {prefix} --override-channels -c conda-forge {packages...}"
        )
        .run()?;
        Ok(true)
    }

    fn rust(&self) -> Result<()> {
        let prefix = self.prefer(&format!("rust-{RUST}"))?;
        let library = cmd!(self.shell, "rustc --print target-libdir --target {WASM}").read()?;
        let is_whole = Path::new(&library).is_dir()
            && ["cargo-clippy", "rustfmt"].iter().all(|tool| !self.version_of(tool).is_empty());
        if !is_whole
            && !self.conda(&prefix, &[format!("rust={RUST}"), format!("rust-std-{WASM}={RUST}")])?
        {
            cmd!(self.shell, "rustup target add {WASM}").run()?;
            cmd!(self.shell, "rustup component add clippy rustfmt").run()?;
        }
        // Cargo's subcommands call the cargo named here, which is still the one that ran xtask.
        self.shell.set_var("CARGO", self.find("cargo").context("cargo is not on PATH")?);
        Ok(())
    }

    /// A compression library under Arrow is C, and Apple's clang cannot compile it for wasm32.
    fn clang(&self) -> Result<()> {
        let targets = cmd!(self.shell, "clang --print-targets").ignore_stderr().read();
        if targets.is_ok_and(|targets| targets.contains("wasm32")) {
            return Ok(());
        }
        self.system_package("clang", "brew install llvm, and put its bin folder first on PATH")
    }

    pub fn wasm_opt(&self) -> Result<()> {
        let prefix = self.prefer(&format!("binaryen-{BINARYEN}"))?;
        if !self.find("wasm-opt").is_some_and(|found| found.starts_with(&prefix))
            && !self.conda(&prefix, &[format!("binaryen={BINARYEN}")])?
        {
            cmd!(self.shell, "npm install --global --prefix {prefix} binaryen@{BINARYEN}").run()?;
        }
        Ok(())
    }

    /// For Trunk. The program must be of the very version of the library in `Cargo.lock`.
    fn wasm_bindgen(&self) -> Result<()> {
        let lock: toml::Table = toml::from_str(&self.shell.read_file("Cargo.lock")?)?;
        let mut packages = lock["package"].as_array().into_iter().flatten();
        let package = packages.find(|package| package["name"].as_str() == Some("wasm-bindgen"));
        let version = package
            .and_then(|it| it["version"].as_str())
            .context("no wasm-bindgen in Cargo.lock")?;
        let prefix = self.prefer(&format!("wasm-bindgen-{version}"))?;
        if !self.version_of("wasm-bindgen").ends_with(version) {
            cmd!(self.shell, "cargo install wasm-bindgen-cli --version {version} --bin wasm-bindgen --root {prefix}").run()?;
        }
        Ok(())
    }

    fn node_packages(&self) -> Result<()> {
        let prefix = self.prefer("node")?;
        let major = self
            .version_of("node")
            .trim_start_matches('v')
            .split('.')
            .next()
            .and_then(|it| it.parse().ok());
        if major < Some(20) || self.find("npm").is_none() {
            ensure!(
                self.conda(&prefix, &["nodejs=22".to_owned()])?,
                "install Node.js 20 or later, with npm"
            );
        }
        let (wanted, stamp) =
            (self.shell.read_file("package-lock.json")?, "node_modules/.installed-lock");
        if self.shell.read_file(stamp).ok().as_ref() != Some(&wanted) {
            cmd!(self.shell, "npm ci --no-audit --no-fund --ignore-scripts").run()?;
            self.shell.write_file(stamp, wanted)?;
        }
        Ok(())
    }

    fn target_folder(&self) -> Result<()> {
        let target =
            self.shell.var_os("CARGO_TARGET_DIR").map_or(self.cache.join("target"), PathBuf::from);
        self.shell.set_var("CARGO_TARGET_DIR", &target);
        // Cargo goes by file times, so it would take another checkout's build for this one's.
        let (checkout, stamp) = (self.shell.current_dir(), target.join("last-checkout"));
        let own = OsString::from(&checkout).into_encoded_bytes();
        if self.shell.read_binary_file(&stamp).ok().as_ref() != Some(&own) {
            ["app", "parser-worker", "reader", "worker", "xtask", "crates"]
                .iter()
                .try_for_each(|it| touch(&checkout.join(it)))?;
            self.shell.write_file(stamp, own)?;
        }
        Ok(())
    }

    pub fn chromium(&self) -> Result<PathBuf> {
        self.browser("ASKTAB_CHROMIUM", &["chromium", "chromium-browser", "google-chrome"])
    }

    pub fn firefox(&self) -> Result<PathBuf> {
        self.browser("ASKTAB_FIREFOX", &["firefox-esr", "firefox"])
    }

    /// The first of `names` is Debian's package.
    fn browser(&self, setting: &str, names: &[&str]) -> Result<PathBuf> {
        let installed = || names.iter().find_map(|name| self.find(name));
        if let Some(path) = self.shell.var_os(setting).map(PathBuf::from).or_else(installed) {
            return Ok(path);
        }
        self.system_package(names[0], &format!("install it, and set {setting} to its program"))?;
        installed().with_context(|| format!("{} is still not on PATH", names[0]))
    }

    pub fn encoder(&self) -> Result<PathBuf> {
        crate::encoder::install(self.shell, &self.cache)
    }

    /// Gives the Python that has PyTorch.
    pub fn pytorch(&self) -> Result<PathBuf> {
        let prefix = self.prefer("training")?;
        let python = prefix.join("bin/python");
        let has_all = cmd!(self.shell, "{python} -c 'import onnx, safetensors, torch'");
        let wanted = [format!("pytorch-cpu={PYTORCH}"), "onnx".into(), "safetensors".into()];
        if has_all.quiet().ignore_stderr().run().is_err() && !self.conda(&prefix, &wanted)? {
            cmd!(self.shell, "python3 -m venv {prefix}").run()?;
            cmd!(self.shell, "{python} -m pip install torch=={PYTORCH} numpy onnx safetensors")
                .run()?;
        }
        Ok(python)
    }

    pub fn python_linters(&self) -> Result<()> {
        let (prefix, names) = (self.prefer("python-linters")?, ["ruff", "mypy"].map(String::from));
        if names.iter().any(|it| self.find(it).is_none()) && !self.conda(&prefix, &names)? {
            cmd!(self.shell, "python3 -m venv {prefix}").run()?;
            cmd!(self.shell, "{prefix}/bin/pip install --quiet {names...}").run()?;
        }
        Ok(())
    }

    /// The tests start their own servers. Debian keeps these programs off `PATH`.
    pub fn databases(&self) -> Result<()> {
        let has = |program: &str, debians: &str| {
            self.find(program).is_some() || Path::new(debians).exists()
        };
        if has("mariadbd", "/usr/sbin/mariadbd")
            && has("initdb", "/usr/bin/pg_createcluster")
            && self.find("openssl").is_some()
        {
            return Ok(());
        }
        self.system_package("mariadb-server postgresql openssl", "brew install mariadb postgresql")
    }

    pub fn trunk(&self) -> Result<()> {
        self.wasm_bindgen()?;
        let prefix = self.prefer("trunk")?;
        if self.find("trunk").is_none() && !self.conda(&prefix, &["trunk".to_owned()])? {
            cmd!(self.shell, "cargo install --locked trunk --root {prefix}").run()?;
        }
        Ok(())
    }

    pub fn duckdb(&self) -> Result<()> {
        let prefix = self.prefer("duckdb")?;
        let is_there =
            self.find("duckdb").is_some() || self.conda(&prefix, &["duckdb-cli".to_owned()])?;
        ensure!(is_there, "install DuckDB's command line program");
        Ok(())
    }

    /// Gives the folder that holds Trino and its Java.
    pub fn trino(&self) -> Result<PathBuf> {
        let prefix = self.cache.join(format!("trino-{TRINO}"));
        let packages = [format!("trino-server={TRINO}"), "openjdk=17".to_owned()];
        ensure!(
            prefix.join("opt/trino-server").exists() || self.conda(&prefix, &packages)?,
            "install micromamba, which installs Trino"
        );
        Ok(prefix)
    }

    pub fn latex(&self) -> Result<()> {
        if self.find("xelatex").is_some() {
            return Ok(());
        }
        self.system_package("texlive-xetex texlive-lang-cyrillic texlive-lang-chinese cm-super-minimal fonts-dejavu-core", "brew install --cask mactex")
    }

    /// Puts Ollama on `PATH`, and gives the folder of a model that is small enough for any machine.
    pub fn ollama(&self) -> Result<PathBuf> {
        let prefix = self.prefer(&format!("ollama-{OLLAMA}"))?;
        if self.find("ollama").is_none() {
            ensure!(self.conda(&prefix, &[format!("ollama={OLLAMA}=cpu*")])?, "install Ollama");
        }
        let folder = self.shell.create_dir(self.cache.join(TEST_MODEL))?;
        for file in TEST_MODEL_FILES.iter().filter(|file| !folder.join(file).exists()) {
            let url =
                format!("https://huggingface.co/HuggingFaceTB/{TEST_MODEL}/resolve/main/{file}");
            let partial = folder.join("partial");
            cmd!(self.shell, "curl -fsSL -o {partial} {url}").run()?;
            std::fs::rename(partial, folder.join(file))?;
        }
        Ok(folder)
    }

    /// Only root gets a system package installed. Anyone else is told the command.
    fn system_package(&self, package: &str, elsewhere: &str) -> Result<()> {
        if self.find("apt-get").is_none() {
            bail!(
                "{package} is needed. Install it with your package manager (on macOS: {elsewhere})."
            );
        }
        let is_root = cmd!(self.shell, "id -u").read()? == "0";
        ensure!(is_root, "{package} is needed. Run: sudo apt-get install {package}");
        let _quiet = self.shell.push_env("DEBIAN_FRONTEND", "noninteractive");
        cmd!(self.shell, "apt-get update -qq").run()?;
        let names = package.split(' ');
        Ok(cmd!(self.shell, "apt-get install -y -qq {names...}").run()?)
    }
}

fn touch(path: &Path) -> Result<()> {
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| touch(&entry?.path()));
    }
    Ok(std::fs::File::options()
        .append(true)
        .open(path)?
        .set_modified(std::time::SystemTime::now())?)
}
