//! What a URI may stand for: `data:`, or a regular file reached from the model's folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::limits::FILE_BYTES;
use crate::error::{Error, Result};
use crate::text;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Refuses pipes and devices, where reading may never end.
pub(super) fn read_regular_file(path: &Path, limit: usize) -> Result<Arc<[u8]>> {
    match std::fs::metadata(path) {
        Ok(found) if !found.is_file() && !found.is_dir() => Err(Error::new("this is not a regular file").in_file(path)),
        // The kernel's own files claim to be empty, and some of them block.
        Ok(found) if found.is_file() && found.len() == 0 => Ok(Arc::default()),
        _ => Ok(text::read_bytes(path, limit as u64)?.into()),
    }
}

pub(super) fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub(super) struct Resource {
    /// The path from the model's folder, or none for `data:`.
    name: Option<String>,
    pub bytes: Arc<[u8]>,
}

#[derive(Default)]
pub(super) struct Resources {
    folder: Option<PathBuf>,
    available: BTreeMap<String, Arc<[u8]>>,
    used: BTreeMap<String, Arc<[u8]>>,
    bytes_read: usize,
}

impl Resources {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..Self::default() }
    }

    pub fn carried(files: BTreeMap<String, Arc<[u8]>>) -> Self {
        Self { available: files, ..Self::default() }
    }

    pub fn carried_or_beside(files: BTreeMap<String, Arc<[u8]>>, model: &Path) -> Self {
        Self { folder: model.parent().map(Path::to_owned), ..Self::carried(files) }
    }

    pub fn into_used(self) -> BTreeMap<String, Arc<[u8]>> {
        self.used
    }

    /// Makes the resource part of the model's files, and returns how many bytes that adds. It is apart from
    /// [`Self::fetch`] so that a file that only poses as an image is never copied into a recording.
    pub fn keep(&mut self, resource: &Resource) -> usize {
        let is_new = |name: &String| self.used.insert(name.clone(), resource.bytes.clone()).is_none();
        if resource.name.as_ref().is_some_and(is_new) { resource.bytes.len() } else { 0 }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Resource> {
        if is_data_uri(uri) {
            return Ok(Resource { name: None, bytes: decode_data_uri(uri)?.into() });
        }
        // Not every exporter escapes its URIs, so `a%20b.bin` may be the file's real name.
        for spelling in [&percent_decode_str(uri).decode_utf8_lossy(), uri] {
            let name = relative_path(spelling)?;
            if let Some(bytes) = self.find(&name)? {
                return Ok(Resource { name: Some(name), bytes });
            }
        }
        Err(Error::new("no such file; keep it beside the model, or export a single .glb file"))
    }

    /// A file of exactly this name in the model's folder, if there is one.
    pub fn beside(&mut self, name: &str) -> Result<Option<Resource>> {
        Ok(self.find(name)?.map(|bytes| Resource { name: Some(name.to_owned()), bytes }))
    }

    fn find(&mut self, name: &str) -> Result<Option<Arc<[u8]>>> {
        if let Some(bytes) = self.available.get(name) {
            return Ok(Some(bytes.clone()));
        }
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(name)).filter(|path| path.exists()) else {
            return Ok(None);
        };
        if !path.is_file() {
            return Err(Error::new("this is not a regular file"));
        }
        let bytes = read_regular_file(&path, FILE_BYTES - self.bytes_read)?;
        self.bytes_read += bytes.len();
        self.available.insert(name.to_owned(), bytes.clone());
        Ok(Some(bytes))
    }
}

/// An absolute path is from the exporter's machine, or names a network share, so only its file name counts.
fn relative_path(uri: &str) -> Result<String> {
    let path = uri.replace('\\', "/");
    let is_absolute = path.starts_with('/') || path.starts_with("file:") || path.get(1..2) == Some(":");
    if !is_absolute && path.contains("://") {
        return Err(Error::new("only local files and `data:` URIs are read; download it and refer to it by name"));
    }
    Ok(if is_absolute { path.rsplit(['/', ':']).next().unwrap_or_default().to_owned() } else { path })
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let (header, payload) = uri.split_once(',').ok_or_else(|| Error::new("its `data:` URI has no comma"))?;
    if !header.ends_with(";base64") {
        return Ok(percent_decode_str(payload).collect());
    }
    let tidied = || percent_decode_str(payload).filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>();
    let decoded = BASE64.decode(payload).or_else(|_| BASE64.decode(tidied()));
    decoded.map_err(|error| Error::new(format!("its base64 data is damaged: {error}")))
}

pub(super) fn refuse_lfs_pointer(file: &[u8]) -> Result<()> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(Error::new("this is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository"));
    }
    Ok(())
}
