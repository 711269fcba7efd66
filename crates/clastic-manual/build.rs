//! Makes each page of the manual the documentation of a module.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The pages outside `docs/` that no crate has as its own documentation.
const READMES: [&str; 3] = [
    "README.md",
    "crates/clastic-ir/README.md",
    "crates/clastic-macros/README.md",
];

fn main() -> io::Result<()> {
    let root = Path::new("../..").canonicalize()?;
    println!("cargo::rerun-if-changed=../../docs");
    let mut pages = Vec::from(READMES.map(|page| root.join(page)));
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    let module = |page: &PathBuf| {
        let name = page
            .strip_prefix(&root)
            .unwrap_or(page)
            .to_string_lossy()
            .to_lowercase();
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        format!("#[doc = include_str!({page:?})]\nmod {name} {{}}\n")
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(
        out.join("pages.rs"),
        pages.iter().map(module).collect::<String>(),
    )
}
