//! How a recording names its models, or carries them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::line::is_false;
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{file_name, relative_path};
use crate::import::{self, Model, ModelFiles};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelEntry {
    /// The model's path from the recording's folder.
    path: String,
    #[serde(default, skip_serializing_if = "is_false")]
    bundled: bool,
    sha256: String,
    /// The model itself, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    /// With `data`: the buffers and images that it refers to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    resources: BTreeMap<String, String>,
}

/// A recording's models as they are now.
pub(crate) struct Found {
    pub models: Arc<Models>,
    /// The names of the models that are not what was recorded.
    pub changed: Vec<String>,
}

impl ModelEntry {
    /// The entries for the recording at `recording`. Models that came inside another recording, or are not on disk, are embedded in
    /// any case.
    pub fn list(models: &Models, recording: &Path, embed: bool) -> Vec<Self> {
        if models.files.is_empty() {
            let files = Models::bundled_files();
            return vec![Self { bundled: true, ..Self::new(&files, file_name(&files.path), embed) }];
        }
        let entry = |files: &ModelFiles| {
            Self::new(files, relative_path(&files.path, recording), embed || models.is_carried || !files.path.is_file())
        };
        models.files.iter().map(entry).collect()
    }

    fn new(files: &ModelFiles, path: String, embed: bool) -> Self {
        let resources = files.resources.iter().filter(|_| embed);
        Self {
            path,
            bundled: false,
            sha256: hash(files),
            data: embed.then(|| BASE64.encode(&files.main)),
            resources: resources.map(|(name, bytes)| (name.clone(), BASE64.encode(bytes))).collect(),
        }
    }

    pub fn name(&self) -> String {
        file_name(Path::new(&self.path))
    }

    /// Whether these are the very models that `models` were read from, wherever they are now.
    pub fn describe(entries: &[Self], models: &Models) -> bool {
        let bundled = models.files.is_empty().then(Models::bundled_files);
        models.files.iter().chain(&bundled).map(hash).eq(entries.iter().map(|entry| entry.sha256.clone()))
    }

    pub fn find_all(entries: &[Self], recording: &Path, progress: &dyn Fn(&Path)) -> Result<Found> {
        if let [only @ Self { bundled: true, .. }] = entries {
            let is_same = hash(&Models::bundled_files()) == only.sha256;
            if is_same || only.data.is_none() {
                let changed = if is_same { Vec::new() } else { vec![only.name()] };
                return Ok(Found { models: Models::bundled()?, changed });
            }
        }
        let (mut models, mut changed) = (Vec::new(), Vec::new());
        for entry in entries {
            let model = entry.find(recording.parent().unwrap_or(Path::new("")), progress)?;
            changed.extend((hash(&model.files) != entry.sha256).then(|| entry.name()));
            models.push(model);
        }
        Ok(Found { models: Models::new(models)?, changed })
    }

    fn find(&self, folder: &Path, progress: &dyn Fn(&Path)) -> Result<Model> {
        let beside = folder.join(self.name());
        // Only looking at a network share's path would log in to a server of the sender's choice.
        let is_share = self.path.replace('\\', "/").starts_with("//");
        let named = if is_share { beside.clone() } else { folder.join(&self.path) };
        // Files that were sent together end up in one folder.
        let path = if !named.is_file() && beside.is_file() { beside } else { named };
        progress(&path);
        let Some(data) = &self.data else { return import::read(&path) };
        let decode = |text: &String| match BASE64.decode(text) {
            Ok(bytes) => Ok(Arc::from(bytes)),
            Err(error) => Err(Error::new(format!("its copy in the recording is damaged: {error}")).in_file(&path)),
        };
        let resources = self.resources.iter().map(|(name, text)| Ok((name.clone(), decode(text)?)));
        let (main, resources) = (decode(data)?, resources.collect::<Result<_>>()?);
        import::from_files(ModelFiles { path, main, resources })
    }
}

/// The hash of the model, then of the files that it uses. For a `.glb` that is what `sha256sum` prints.
fn hash(files: &ModelFiles) -> String {
    let hasher = files.resources.values().fold(Sha256::new_with_prefix(&files.main), Sha256::chain_update);
    format!("{:x}", hasher.finalize())
}
