//! What to tell the user about a file of no kind that is read.

use crate::error::Error;

/// By how a file begins: what it is, and what to do with it.
const KNOWN: [(&[&[u8]], &str); 6] = [
    (&[b"PK\x03\x04"], "this is a ZIP archive; unpack it and open the files inside"),
    (&[b"\x1f\x8b"], "this file is compressed with gzip; unpack it and open the result"),
    (
        &[b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd"],
        "this is a compressed file or an archive; unpack it and open what is inside",
    ),
    (&[b"BLENDER"], "this is a Blender file, not glTF; open it and use File > Export > glTF 2.0"),
    (
        &[b"PMX ", b"Pmd", b"Vocaloid Motion Data"],
        "this is one of MMD's own files; import it into Blender with MMD Tools, and export it as glTF 2.0 or FBX",
    ),
    (&[b"UnityFS"], "this is a built Unity asset bundle; open the project's own files instead"),
];

pub(super) fn refusal(file: &[u8]) -> Error {
    let known = KNOWN.iter().find(|(starts, _)| starts.iter().any(|start| file.starts_with(start)));
    Error::new(match known {
        Some((_, cause)) => cause,
        None if file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii().is_empty() => {
            "the file is empty; export or copy it again"
        }
        None => {
            "this is no kind of file that fadescope reads; a model must be glTF 2.0, FBX or BVH, \
             and any other file needs its extension, such as .capture or .toml"
        }
    })
}
