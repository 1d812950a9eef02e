//! How large a model may be.

use std::io::Cursor;

use super::oddities::Oddity;
use crate::error::{Error, Result};

/// For the model, and again for all the files that it refers to.
pub(super) const FILE_BYTES: usize = 1 << 30;
pub(super) const JSON_VALUES: usize = 20_000_000;
/// Also the limit on meshes, skins, materials, textures, images and scenes.
pub(super) const NODES: usize = 100_000;
pub(super) const CLIPS: usize = 60_000;
/// Sampling a clip takes time for each node, animated or not.
pub(super) const CLIPS_TIMES_NODES: usize = 50_000_000;
/// Over all channels of all clips.
pub(super) const KEYS: usize = 50_000_000;
pub(super) const KEY_SECONDS: f32 = 100_000.0;
/// Over all meshes in the scene. Below 2^24, so an index read as `f32` is either exact or out of range.
pub(super) const VERTICES: usize = 10_000_000;
/// Over all nodes.
pub(super) const MORPH_WEIGHTS: usize = 100_000;
/// The square of a length must still fit an `f32`.
pub(super) const MAGNITUDE: f32 = 1e15;
/// Base colour images past this many are left out.
pub(super) const IMAGES: usize = 1024;
pub(super) const TEXTURE_SIDE: u32 = 16_384;
/// What a header's colour profile and text may unpack to.
const IMAGE_HEADER_BYTES: u64 = 8 << 20;
pub(super) const NAME_CHARS: usize = 256;

const UNPACKED_BASE_BYTES: usize = 64 << 20;
const UNPACKED_PER_FILE_BYTE: usize = 200;
const UNPACKED_BYTES: usize = 2 << 30;

pub(super) fn check(number: usize, limit: usize, things: &str) -> Result<()> {
    if number > limit { Err(Error::new(format!("there are more {things} than the limit of {limit}"))) } else { Ok(()) }
}

pub(super) fn is_usable(number: f32) -> bool {
    number.abs() <= MAGNITUDE
}

/// Refuses NaN, infinity and numbers that would soon become one. `width` numbers make one `item`.
pub(super) fn check_numbers(numbers: &[f32], width: usize, item: &str) -> Result<()> {
    match numbers.iter().position(|&number| !is_usable(number)) {
        None => Ok(()),
        Some(at) => Err(unusable(numbers[at]).at(format_args!("{item} {}", at / width))),
    }
}

pub(super) fn unusable(number: f32) -> Error {
    Error::new(if number.is_finite() {
        format!("{number:e} is over the limit of {MAGNITUDE:e}")
    } else {
        format!("{number} is not a finite number")
    })
}

/// Keeps memory and time in proportion to the file's size. Shared data is paid for at each use,
/// because whatever samples or draws it will do the work that many times.
pub(super) struct Budget {
    file_bytes: usize,
    spent: usize,
}

impl Budget {
    pub fn new(file_bytes: usize) -> Self {
        Self { file_bytes, spent: 0 }
    }

    pub fn add_file(&mut self, bytes: usize) {
        self.file_bytes += bytes;
    }

    fn allowance(&self) -> usize {
        self.file_bytes.saturating_mul(UNPACKED_PER_FILE_BYTE).saturating_add(UNPACKED_BASE_BYTES).min(UNPACKED_BYTES)
    }

    pub fn remaining(&self) -> usize {
        self.allowance() - self.spent
    }

    pub fn spend(&mut self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each);
        if bytes > self.remaining() {
            let limit = self.allowance() >> 20;
            return Err(Error::new(format!("the data unpacks to over {limit} MiB, the limit for a file of this size")));
        }
        self.spent += bytes;
        Ok(())
    }
}

pub(super) fn check_field(numbers: &[f32], field: &str) -> Result<()> {
    let found = numbers.iter().find(|&&number| !is_usable(number));
    found.map_or(Ok(()), |&number| Err(unusable(number).at(field)))
}

pub(super) fn check_clip_count(clips: usize, nodes: usize) -> Result<()> {
    check(clips, CLIPS, "clips")?;
    check(clips.saturating_mul(nodes), CLIPS_TIMES_NODES, "clips times nodes")
}

/// Whether the header is that of an image that can be drawn.
pub(super) fn check_image(bytes: &[u8]) -> Result<(), Oddity> {
    let mut ceilings = image::Limits::default();
    ceilings.max_alloc = Some(IMAGE_HEADER_BYTES);
    let size = image::guess_format(bytes).ok().and_then(|format| {
        use image::ImageFormat::{Jpeg, Png, WebP};
        let mut reader = image::ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(ceilings);
        matches!(format, Png | Jpeg | WebP).then(|| reader.into_dimensions().ok())?
    });
    let fits = |side: u32| (1..=TEXTURE_SIDE).contains(&side);
    size.filter(|&(width, height)| fits(width) && fits(height)).map(drop).ok_or(Oddity::UnreadableTexture)
}
