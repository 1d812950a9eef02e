//! Frames as a looping GIF, which every tracker and chat plays.

use std::borrow::Cow;

use color_quant::NeuQuant;
use image::RgbaImage;

/// The index that leaves a pixel as it was on the frame before.
const UNCHANGED: u8 = 255;
/// So many frames choose the colours, by every so many of their pixels.
const SAMPLED_FRAMES: usize = 6;
const SAMPLING: i32 = 4;
/// A pixel keeps its colour while the square of its distance from the true one is under this, to keep the file small.
const UNSEEN: u32 = 40;
/// In hundredths of a second. Browsers take less to mean a tenth.
const SHORTEST_DELAY: f64 = 2.0;

/// Each frame comes with its seconds. `exact` are colours that few pixels have, and that must not be lost.
pub(super) fn encode(frames: &[(RgbaImage, f64)], exact: &[[u8; 3]]) -> Result<Vec<u8>, gif::EncodingError> {
    let sampled = frames.iter().step_by(frames.len().div_ceil(SAMPLED_FRAMES).max(1));
    let sample: Vec<u8> = sampled.flat_map(|(image, _)| image.iter().copied()).collect();
    let learnt = usize::from(UNCHANGED) - exact.len();
    let colors = NeuQuant::new(SAMPLING, learnt, &sample);
    // One palette for all frames, or flat colours would flicker.
    let palette = [&colors.color_map_rgb(), exact.as_flattened(), &[0; 3]].concat();
    let distance = |index: u8, pixel: [u8; 4]| -> u32 {
        palette[3 * usize::from(index)..][..3].iter().zip(pixel).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    let mut known = std::collections::HashMap::new();
    let mut index_of = |pixel: [u8; 4]| {
        let nearest = || (0..UNCHANGED).min_by_key(|index| distance(*index, pixel));
        *known.entry(pixel).or_insert_with(|| nearest().unwrap_or(0))
    };

    let (width, height) = frames.first().map_or((0, 0), |(image, _)| (image.width() as u16, image.height() as u16));
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for (image, seconds) in frames {
        let changes = image.pixels().zip(&mut shown).map(|(pixel, index)| {
            let is_near = *index != UNCHANGED && distance(*index, pixel.0) < UNSEEN;
            let new = if is_near { *index } else { index_of(pixel.0) };
            if std::mem::replace(index, new) == new { UNCHANGED } else { new }
        });
        encoder.write_frame(&gif::Frame {
            width,
            height,
            delay: (100.0 * seconds).round().max(SHORTEST_DELAY) as u16,
            transparent: Some(UNCHANGED),
            dispose: gif::DisposalMethod::Keep,
            buffer: Cow::Owned(changes.collect()),
            ..Default::default()
        })?;
    }
    encoder.into_inner()
}
