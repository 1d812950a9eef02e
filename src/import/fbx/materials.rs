//! Base colours, and their textures from inside the file or near it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use ufbx::{Scene, WrapMode};

use crate::error::Result;
use crate::import::limits::{self, Budget, check_image};
use crate::import::names;
use crate::import::oddities::{Oddities, Oddity};
use crate::import::resources::Resources;
use crate::rig::{AlphaMode, Material, Texture, Wrap};

/// Where projects keep a model's images, from its folder.
const FOLDERS: [&str; 5] = ["", "Textures/", "textures/", "../Textures/", "../textures/"];

/// The base colour's texture, or the first image of a layered one.
pub(super) fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    let texture = material.pbr.base_color.texture.as_ref().or(material.fbx.diffuse_color.texture.as_ref())?;
    (&texture.file_textures).into_iter().next()
}

pub(super) fn read(
    scene: &Scene,
    path: &Path,
    resources: &mut Resources,
    budget: &mut Budget,
    oddities: &mut Oddities,
) -> Result<(Vec<Material>, Vec<Texture>)> {
    let (mut materials, mut textures, mut slots) = (Vec::new(), Vec::new(), HashMap::new());
    for material in &scene.materials {
        let source = base_texture(material);
        if let Some(source) = source.filter(|source| !slots.contains_key(&source.element.typed_id)) {
            budget.spend(source.content.len(), 1)?;
            let written = [&source.relative_filename, &source.filename].into_iter().find(|name| !name.is_empty());
            let written = written.map_or(String::new(), |name| name.replace('\\', "/"));
            let name = names::given(written.rsplit('/').next()).unwrap_or_else(|| format!("Texture {}", slots.len()));
            let encoded = match slots.len() < limits::IMAGES {
                true => image(&source.content, &written, path, resources),
                false => Err(Oddity::UnreadableTexture),
            };
            slots.insert(source.element.typed_id, encoded.is_ok().then_some(textures.len()));
            let wrap = [source.wrap_u, source.wrap_v]
                .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
            match encoded {
                Ok(encoded) => textures.push(Texture { name, encoded, wrap, nearest: false }),
                Err(oddity) => oddities.note(oddity, &name),
            }
        }
        let texture = source.and_then(|source| slots[&source.element.typed_id]);
        let color = Some(&material.pbr.base_color).filter(|color| color.has_value).map(|color| color.value_vec4);
        let color = color.map(|color| Vec4::new(color.x as f32, color.y as f32, color.z as f32, 1.0));
        // A texture takes the colour's place, and exporters leave anything there.
        let base_color = match color.filter(|color| color.is_finite() && source.is_none()) {
            Some(color) => color.clamp(Vec4::ZERO, Vec4::ONE),
            None if texture.is_some() => Vec4::ONE,
            None => Vec4::new(0.6, 0.6, 0.6, 1.0),
        };
        let has_cutout = material.fbx.transparency_color.texture.is_some() || material.pbr.opacity.texture.is_some();
        let alpha = if has_cutout { AlphaMode::Mask { cutoff: 0.5 } } else { AlphaMode::Opaque };
        materials.push(Material {
            name: material.element.name.to_string(),
            base_color,
            texture,
            alpha,
            double_sided: true,
        });
    }
    Ok((materials, textures))
}

fn image(embedded: &[u8], written: &str, model: &Path, resources: &mut Resources) -> Result<Arc<[u8]>, Oddity> {
    if !embedded.is_empty() {
        return check_image(embedded).map(|()| embedded.into());
    }
    let name = written.rsplit('/').next().unwrap_or_default();
    let unpacked = format!("{}.fbm/", model.file_stem().unwrap_or_default().to_string_lossy());
    let nearby = FOLDERS.into_iter().chain([unpacked.as_str()]).map(|folder| format!("{folder}{name}"));
    let found = [written.to_owned()].into_iter().chain(nearby).find_map(|place| resources.fetch(&place).ok());
    let found = found.ok_or(Oddity::MissingTexture)?;
    check_image(&found.bytes)?;
    resources.keep(&found);
    Ok(found.bytes)
}
