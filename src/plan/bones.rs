//! The setup's names for humanoid bones.

use crate::character::Models;
use crate::error::Result;
use crate::setup::{Key, Setup};
use crate::text::suggestion;

/// Each must be a joint of some file.
pub(super) fn check(models: &Models, setup: &Setup) -> Result<()> {
    for (bone, names) in &setup.settings().humanoid {
        if let Some(name) = names.iter().find(|name| models.all_node_names().all(|known| known != *name)) {
            let cause = format!("no file has a node named `{name}`{}", suggestion(name, models.all_node_names()));
            return Err(setup.error(&Key::new(&["humanoid", bone]), cause));
        }
    }
    Ok(())
}
