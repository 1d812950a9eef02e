//! Decoded textures, with their mipmaps.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{ImageReader, ImageResult, Rgba, RgbaImage};

use crate::rig::{Texture, Wrap};

/// The largest texture that every device takes.
const MAX_SIDE: u32 = 2048;
/// Over all images, so a model with many gets them smaller.
const MAX_PIXELS: usize = 64 << 20;
/// Enough for the largest 8-bit image that can be imported.
const MAX_DECODING_BYTES: u64 = 1100 << 20;

pub(crate) struct Image {
    pub size: [u32; 2],
    pub levels: u32,
    /// sRGB with alpha, one mipmap level after another.
    pub bytes: Vec<u8>,
}

pub(crate) struct Sampling {
    /// `None` if it could not be decoded.
    pub image: Option<usize>,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

#[derive(Default)]
pub(crate) struct Images {
    pub decoded: Vec<Image>,
    /// One for each texture of the rig. Several may share an image.
    pub textures: Vec<Sampling>,
}

impl Images {
    pub fn decode(textures: &[Texture], warnings: &mut Vec<String>) -> Self {
        let identity = |texture: &Texture| Arc::as_ptr(&texture.encoded);
        let distinct = textures.iter().map(identity).collect::<HashSet<_>>().len();
        let max_side = MAX_SIDE.min((MAX_PIXELS / distinct.max(1)).isqrt() as u32).max(1);

        let mut images = Self::default();
        let mut seen = HashMap::new();
        for texture in textures {
            let image = *seen.entry(identity(texture)).or_insert_with(|| match read(&texture.encoded) {
                Ok(pixels) => {
                    images.decoded.push(with_mipmaps(pixels, max_side));
                    Some(images.decoded.len() - 1)
                }
                Err(error) => {
                    warnings.push(format!("the texture `{}` cannot be decoded and is left out: {error}", texture.name));
                    None
                }
            });
            images.textures.push(Sampling { image, wrap: texture.wrap, nearest: texture.nearest });
        }
        images
    }
}

fn read(encoded: &[u8]) -> ImageResult<RgbaImage> {
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_DECODING_BYTES);
    let mut reader = ImageReader::new(Cursor::new(encoded)).with_guessed_format()?;
    reader.limits(limits);
    Ok(reader.decode()?.into_rgba8())
}

fn with_mipmaps(mut level: RgbaImage, max_side: u32) -> Image {
    let longer_side = |level: &RgbaImage| level.width().max(level.height());
    while longer_side(&level) > max_side {
        level = halve(&level);
    }
    let mut image = Image { size: level.dimensions().into(), levels: 1, bytes: level.to_vec() };
    while longer_side(&level) > 1 {
        level = halve(&level);
        image.bytes.extend_from_slice(&level);
        image.levels += 1;
    }
    image
}

/// Averages squares, which is near enough to linear light, and weights by alpha so that hidden colours do not bleed.
fn halve(image: &RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let mut sum = Vec4::ZERO;
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let [r, g, b, a] = image.get_pixel((2 * x + right).min(width - 1), (2 * y + down).min(height - 1)).0;
            let color = Vec4::new(r.into(), g.into(), b.into(), 1.0);
            // Never zero, because an opaque material shows the colour whatever the alpha.
            sum += color * color * (f32::from(a) + 0.01);
        }
        let Vec3 { x: r, y: g, z: b } = sum.truncate() / sum.w;
        let byte = |value: f32| (value + 0.5) as u8;
        Rgba([byte(r.sqrt()), byte(g.sqrt()), byte(b.sqrt()), byte(sum.w / 4.0)])
    })
}
