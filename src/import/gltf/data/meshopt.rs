//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The C decoders assert on their parameters, so only the combinations that the extension allows reach them.

use crate::error::{Error, Result};
use crate::import::gltf::schema::Meshopt;
use crate::import::limits::Budget;
use crate::import::names::printable;

pub(super) fn decode(packed: &[u8], packing: &Meshopt, view_bytes: usize, budget: &mut Budget) -> Result<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *packing;
    if count == 0 || count.saturating_mul(stride) > view_bytes {
        return Err(Error::new(format!("its meshopt count of {count} does not fit its {view_bytes} bytes")));
    }
    budget.spend(count, stride)?;
    let decoded = match (packing.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => VERTEX_DECODERS[stride / 4 - 1](packed, count),
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
            meshopt::decode_index_buffer(packed, count).ok().map(|indices| index_bytes(&indices, stride))
        }
        ("INDICES", 2 | 4) => {
            meshopt::decode_index_sequence(packed, count).ok().map(|indices| index_bytes(&indices, stride))
        }
        (mode, _) => {
            let mode = printable(mode);
            return Err(Error::new(format!("meshopt has no mode `{mode}` for {count} elements of {stride} bytes")));
        }
    };
    let mut bytes = decoded.ok_or_else(|| Error::new("its meshopt data is damaged"))?;
    unfilter(&mut bytes, packing.filter.as_deref().unwrap_or("NONE"), stride)?;
    Ok(bytes)
}

fn index_bytes(indices: &[u32], stride: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(indices.len() * stride);
    indices.iter().for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..stride]));
    bytes
}

type VertexDecoder = fn(&[u8], usize) -> Option<Vec<u8>>;

/// The crate's safe function takes the stride from a type, so each stride needs its own copy.
macro_rules! vertex_decoders {
    ($($stride:literal)*) => { [$(decode_vertices::<$stride>),*] };
}

const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
    4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80 84 88 92 96 100 104 108 112 116 120 124 128
    132 136 140 144 148 152 156 160 164 168 172 176 180 184 188 192 196 200 204 208 212 216 220 224 228 232
    236 240 244 248 252 256
);

fn decode_vertices<const STRIDE: usize>(packed: &[u8], count: usize) -> Option<Vec<u8>> {
    /// Long arrays have no `Default`.
    #[derive(Clone)]
    #[repr(transparent)]
    struct Vertex<const STRIDE: usize>([u8; STRIDE]);

    impl<const STRIDE: usize> Default for Vertex<STRIDE> {
        fn default() -> Self {
            Self([0; STRIDE])
        }
    }

    let mut bytes = Vec::with_capacity(count * STRIDE);
    for vertex in &meshopt::decode_vertex_buffer::<Vertex<STRIDE>>(packed, count).ok()? {
        bytes.extend_from_slice(&vertex.0);
    }
    Some(bytes)
}

fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<u8>(bytes.as_chunks_mut().0),
        ("OCTAHEDRAL", 8) => as_shorts(bytes, meshopt::decode_filter_oct),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(bytes.as_chunks_mut().0),
        ("COLOR", 8) => as_shorts(bytes, meshopt::decode_filter_color),
        ("QUATERNION", 8) => as_shorts(bytes, meshopt::decode_filter_quat),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => {
            let chunks = bytes.as_chunks_mut().0;
            let mut words: Vec<[u32; 1]> = chunks.iter().map(|&word| [u32::from_le_bytes(word)]).collect();
            meshopt::decode_filter_exp(&mut words);
            chunks.iter_mut().zip(words).for_each(|(chunk, [word])| *chunk = word.to_le_bytes());
        }
        _ => return Err(Error::new(format!("meshopt has no filter `{}` for {stride} bytes", printable(filter)))),
    }
    Ok(())
}

fn as_shorts(bytes: &mut [u8], filter: fn(&mut [[i16; 4]])) {
    let chunks = bytes.as_chunks_mut().0;
    let mut shorts: Vec<i16> = chunks.iter().map(|&short| i16::from_le_bytes(short)).collect();
    filter(shorts.as_chunks_mut().0);
    chunks.iter_mut().zip(shorts).for_each(|(chunk, short)| *chunk = short.to_le_bytes());
}
