//! Base colours and their textures. An image that cannot be used is a warning, never a refusal.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Root};

use super::data::Data;
use super::schema::item;
use crate::error::Result;
use crate::import::oddities::{Oddities, Oddity};
use crate::import::resources::is_data_uri;
use crate::import::{limits, names};
use crate::rig::{AlphaMode, Material, Texture, Wrap};

/// The base colour and its texture.
fn surface(material: &json::Material) -> ([f32; 4], Option<&Info>) {
    let usual = &material.pbr_metallic_roughness;
    match material.extensions.as_ref().and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
        Some(older) => (older.diffuse_factor.0, older.diffuse_texture.as_ref()),
        None => (usual.base_color_factor.0, usual.base_color_texture.as_ref()),
    }
}

/// Which `TEXCOORD_n` the base colour texture uses, and the transform to apply to it.
pub(super) fn texture_coordinates(material: Option<&json::Material>) -> (u32, Affine2) {
    let Some((_, Some(texture))) = material.map(surface) else {
        return (0, Affine2::IDENTITY);
    };
    let Some(transform) = texture.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) else {
        return (texture.tex_coord, Affine2::IDENTITY);
    };
    let scale = Vec2::from(transform.scale.0);
    // V points down, so the extension's anticlockwise turn is a negative angle.
    let affine = Affine2::from_scale_angle_translation(scale, -transform.rotation.0, transform.offset.0.into());
    let is_usable = affine.to_cols_array().into_iter().all(limits::is_usable);
    (transform.tex_coord.unwrap_or(texture.tex_coord), if is_usable { affine } else { Affine2::IDENTITY })
}

pub(super) fn read(
    document: &Root,
    data: &mut Data<'_>,
    oddities: &mut Oddities,
) -> Result<(Vec<Material>, Vec<Texture>)> {
    let mut loader = Loader {
        document,
        data,
        oddities,
        images: HashMap::new(),
        image_bytes: 0,
        slots: HashMap::new(),
        textures: vec![],
    };
    let mut materials = Vec::with_capacity(document.materials.len());
    for (index, material) in document.materials.iter().enumerate() {
        let (color, texture) = surface(material);
        let texture = match texture {
            Some(used) => {
                loader.texture(used.index.value()).map_err(|error| error.at(format_args!("material {index}")))?
            }
            None => None,
        };
        let alpha = match material.alpha_mode {
            Valid(json::material::AlphaMode::Mask) => {
                AlphaMode::Mask { cutoff: material.alpha_cutoff.unwrap_or_default().0.clamp(0.0, 2.0) }
            }
            Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        let base_color = Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE);
        materials.push(Material {
            name: material.name.clone().unwrap_or_default(),
            base_color,
            texture,
            alpha,
            double_sided: material.double_sided,
        });
    }
    Ok((materials, loader.textures))
}

type Encoded = Result<Arc<[u8]>, Oddity>;

struct Loader<'a, 'data> {
    document: &'a Root,
    data: &'a mut Data<'data>,
    oddities: &'a mut Oddities,
    images: HashMap<usize, Encoded>,
    image_bytes: usize,
    /// Where each pair of image and sampler is in `textures`.
    slots: HashMap<(usize, Option<usize>), usize>,
    textures: Vec<Texture>,
}

impl Loader<'_, '_> {
    fn texture(&mut self, index: usize) -> Result<Option<usize>> {
        let texture = item(&self.document.textures, index, "texture")?;
        let sampler_index = texture.sampler.map(|sampler| sampler.value());
        let sampler = sampler_index.map(|sampler| item(&self.document.samplers, sampler, "sampler")).transpose()?;
        // The crate's index for a source that is left out.
        let plain = Some(texture.source.value()).filter(|source| *source != u32::MAX as usize);
        let extended = ["EXT_texture_webp", "KHR_texture_basisu"]
            .map(|name| Some(texture.extensions.as_ref()?.others.get(name)?["source"].as_u64()? as usize));
        let mut first_failure = None;
        for image in plain.into_iter().chain(extended.into_iter().flatten()) {
            if let Some(&slot) = self.slots.get(&(image, sampler_index)) {
                return Ok(Some(slot));
            }
            let name = image_name(item(&self.document.images, image, "image")?, image);
            match self.image(image).map_err(|error| error.at(format_args!("image {image}")))? {
                Ok(encoded) => {
                    let slot = self.textures.len();
                    let wrap =
                        sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap_mode));
                    let nearest = sampler.is_some_and(|sampler| sampler.mag_filter == Some(Valid(MagFilter::Nearest)));
                    self.textures.push(Texture { name, encoded, wrap, nearest });
                    self.slots.insert((image, sampler_index), slot);
                    return Ok(Some(slot));
                }
                Err(oddity) => first_failure = first_failure.or(Some((oddity, name))),
            }
        }
        let (oddity, name) = first_failure.unwrap_or_else(|| (Oddity::UnreadableTexture, format!("Texture {index}")));
        self.oddities.note(oddity, &name);
        Ok(None)
    }

    fn image(&mut self, index: usize) -> Result<Encoded> {
        if !self.images.contains_key(&index) {
            let encoded = self.load_image(&self.document.images[index])?;
            self.images.insert(index, encoded);
        }
        Ok(self.images[&index].clone())
    }

    fn load_image(&mut self, image: &json::Image) -> Result<Encoded> {
        if let Some(view) = image.buffer_view {
            let bytes = self.data.view(view.value())?;
            self.data.budget.spend(bytes.len(), 1)?;
            return Ok(self.check_header(&bytes).map(|()| Arc::from(&*bytes)));
        }
        let Some(uri) = &image.uri else { return Ok(Err(Oddity::MissingTexture)) };
        Ok(match self.data.resources.fetch(uri) {
            Ok(resource) => self.check_header(&resource.bytes).map(|()| {
                self.data.resources.keep(&resource);
                resource.bytes
            }),
            Err(_) if is_data_uri(uri) => Err(Oddity::UnreadableTexture),
            Err(_) => Err(Oddity::MissingTexture),
        })
    }

    fn check_header(&mut self, bytes: &[u8]) -> Result<(), Oddity> {
        // Any number of images can share the same bytes, and each is scanned.
        self.image_bytes += bytes.len();
        if self.image_bytes > limits::FILE_BYTES || self.images.len() >= limits::IMAGES {
            return Err(Oddity::UnreadableTexture);
        }
        limits::check_image(bytes)
    }
}

fn image_name(image: &json::Image, index: usize) -> String {
    let file = image.uri.as_deref().filter(|uri| !is_data_uri(uri));
    let file = file.map(names::printable);
    let file = file.as_deref().map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    names::given(file.as_deref().or(image.name.as_deref())).unwrap_or_else(|| format!("Image {index}"))
}

fn wrap_mode(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
