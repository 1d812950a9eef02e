//! The ufbx side: has it parse the file, says why when it cannot, and turns its types into glam's.

use glam::{Affine3A, DQuat, DVec3, Vec3};
use ufbx::{AllocatorOpts, ErrorType, FileFormat, InheritModeHandling, LoadOpts, SceneRoot, WarningType};

use crate::error::{Error, Result};
use crate::import::limits::{self, Budget};

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
const BINARY_HEADER_BYTES: usize = 27;
const OLDEST_VERSION: u32 = 3000;
/// From this version on, a binary file's offsets have 64 bits.
const WIDE_VERSION: u32 = 7500;
const NODE_DEPTH: u32 = 1024;
const AGAIN: &str = "export or copy it again";

pub(in crate::import) fn is_fbx(file: &[u8]) -> bool {
    let text = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    let has_header = || text[..text.len().min(4096)].windows(19).any(|word| word == b"FBXHeaderExtension:");
    file.starts_with(b"Kaydara FBX")
        || text.starts_with(b"; FBX")
        || text.starts_with(b"FBXHeaderExtension")
        || (text.starts_with(b";") && has_header())
}

pub(super) fn allocator(budget: &Budget) -> AllocatorOpts {
    // To ufbx, 0 is no limit.
    AllocatorOpts { memory_limit: budget.remaining().max(1), ..Default::default() }
}

pub(super) fn load(file: &[u8], budget: &Budget) -> Result<SceneRoot> {
    limits::check(file.len(), limits::FILE_BYTES, "bytes")?;
    let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
    if file.starts_with(b"Kaydara") { check_binary(file) } else { check_text(file) }?;
    let options = LoadOpts {
        temp_allocator: allocator(budget),
        result_allocator: allocator(budget),
        file_format: FileFormat::Fbx,
        // A rig's nodes inherit all of their parent's transform, where Maya's joints may leave out its scale.
        inherit_mode_handling: InheritModeHandling::Compensate,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        node_depth_limit: NODE_DEPTH,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(file, options).map_err(|error| explain(&error))?;
    if scene.metadata.warnings.iter().any(|warning| warning.type_ == WarningType::UnsupportedVersion) {
        check_version(scene.metadata.version)?;
    }
    let counts = [scene.nodes.len(), scene.meshes.len(), scene.materials.len()];
    counts
        .into_iter()
        .zip(["nodes", "meshes", "materials"])
        .try_for_each(|(n, of)| limits::check(n, limits::NODES, of))?;
    Ok(scene)
}

pub(super) fn explain(error: &ufbx::Error) -> Error {
    Error::new(match error.type_ {
        ErrorType::TruncatedFile => format!("the file is cut short; {AGAIN}"),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => {
            "the data unpacks to more than the limit for a file of this size".to_owned()
        }
        ErrorType::NodeDepthLimit => format!("the nodes are nested over {NODE_DEPTH} deep"),
        ErrorType::UnsupportedVersion => "its FBX version cannot be read; export it as FBX 2020 or older".to_owned(),
        _ => format!("the FBX data is damaged ({}); {AGAIN}", error.description.to_lowercase()),
    })
}

fn check_version(version: u32) -> Result<()> {
    if version >= OLDEST_VERSION {
        return Ok(());
    }
    Err(Error::new(format!(
        "FBX version {version} is older than {OLDEST_VERSION}, the oldest that can be read; \
         convert it with Autodesk's FBX Converter, or export it again"
    ))
    .at("header"))
}

/// Each top record says where it ends, and an empty one ends the list.
fn check_binary(file: &[u8]) -> Result<()> {
    let cut_short =
        |place: &str| Error::new(format!("the file is cut short, at {} bytes; {AGAIN}", file.len())).at(place);
    let is_big_endian = file.get(22).is_some_and(|flag| *flag != 0);
    let number = |at: usize, width: usize| {
        let (bytes, shift_in) =
            (file.get(at..at.checked_add(width)?)?, |sum: u64, byte: &u8| sum << 8 | u64::from(*byte));
        Some(if is_big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rev().fold(0, shift_in) })
    };
    let version = number(BINARY_HEADER_BYTES - 4, 4).ok_or_else(|| cut_short("header"))? as u32;
    if !file.starts_with(BINARY_MAGIC) {
        return Err(Error::new(format!("the FBX data is damaged; {AGAIN}")).at("header"));
    }
    check_version(version)?;
    let (mut at, width) = (BINARY_HEADER_BYTES, if version >= WIDE_VERSION { 8 } else { 4 });
    loop {
        let name = number(at + 3 * width, 1).and_then(|length| file.get(at + 3 * width + 1..)?.get(..length as usize));
        let place = format!("record {}", crate::text::quoted(&String::from_utf8_lossy(name.unwrap_or_default())));
        match number(at, width).ok_or_else(|| cut_short("the last record"))? {
            0 => return Ok(()),
            end if end > file.len() as u64 => return Err(cut_short(&place)),
            end if end <= at as u64 => return Err(Error::new(format!("the FBX data is damaged; {AGAIN}")).at(place)),
            end => at = end as usize,
        }
    }
}

/// ufbx takes the end of the text for the end of every open block, which would lose joints or keys in silence.
fn check_text(file: &[u8]) -> Result<()> {
    let version = file.strip_prefix(b"; FBX ").and_then(|rest| match rest {
        [major @ b'0'..=b'9', b'.', minor @ b'0'..=b'9', ..] => {
            Some(u32::from(major - b'0') * 1000 + u32::from(minor - b'0') * 100)
        }
        _ => None,
    });
    version.map_or(Ok(()), check_version)?;
    let (mut depth, mut lines, mut is_connected) = (0i64, 0, version.is_some_and(|version| version < 6000));
    for line in file.split(|byte| *byte == b'\n') {
        lines += 1;
        is_connected |= line.trim_ascii_start().starts_with(b"Connections:");
        let mut is_quoted = false;
        for byte in line {
            match byte {
                b'"' => is_quoted = !is_quoted,
                b';' if !is_quoted => break,
                b'{' if !is_quoted => depth += 1,
                b'}' if !is_quoted => depth -= 1,
                _ => {}
            }
        }
    }
    if depth > 0 || !is_connected {
        return Err(Error::new(format!("the file is cut short; {AGAIN}")).at_line(lines));
    }
    Ok(())
}

pub(super) fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub(super) fn rotation(rotation: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w)
}

pub(super) fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [[m.m00, m.m10, m.m20], [m.m01, m.m11, m.m21], [m.m02, m.m12, m.m22], [m.m03, m.m13, m.m23]];
    let [x, y, z, w] = columns.map(|column| Vec3::from(column.map(|number| number as f32)).into());
    Affine3A::from_cols(x, y, z, w)
}
