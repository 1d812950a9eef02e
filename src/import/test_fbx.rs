//! A small FBX file for tests, as text and as binary.

pub(crate) const SECOND: i64 = 46_186_158_000;

/// A straight curve from the time 0 to `end`.
pub(crate) fn line(id: u32, end: i64, [from, to]: [f32; 2]) -> String {
    format!(
        "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{\nKeyTime: *2 {{\na: 0,{end}\n}}\nKeyValueFloat: *2 {{\na: {from:?},{to:?}\n}}\n\
         KeyAttrFlags: *1 {{\na: 4\n}}\nKeyAttrDataFloat: *4 {{\na: 0.0,0.0,0.0,0.0\n}}\nKeyAttrRefCount: *1 {{\na: 2\n}}\n}}\n"
    )
}

/// In centimetres with Z up, at 30 frames a second. `Hips` travels 1 m ahead in a take of 2 s, while `Spine` turns 90°
/// about its pivot and a blend shape comes in. `Body` is a skinned quad, and `Sword` a rigid one with a geometric offset.
pub(crate) fn text(take: &str) -> String {
    let two = 2 * SECOND;
    let curves = [(41, -100.0), (43, 90.0), (45, 100.0)].map(|(id, to)| line(id, two, [0.0, to])).concat();
    let quad = "Vertices: *12 {\na: 0.0,0.0,0.0,50.0,0.0,0.0,50.0,0.0,150.0,0.0,0.0,150.0\n}\nPolygonVertexIndex: *4 {\na: 0,1,2,-4\n}";
    let bind = |z: f32| format!("*16 {{\na: 1.0,0.0,0.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0,1.0,0.0,0.0,0.0,{z:?},1.0\n}}");
    let (down, up) = (bind(-100.0), bind(100.0));
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UpAxis", "int", "Integer", "", 2
P: "UpAxisSign", "int", "Integer", "", 1
P: "FrontAxis", "int", "Integer", "", 1
P: "FrontAxisSign", "int", "Integer", "", -1
P: "CoordAxis", "int", "Integer", "", 0
P: "CoordAxisSign", "int", "Integer", "", 1
P: "UnitScaleFactor", "double", "Number", "", 1.0
P: "TimeMode", "enum", "", "", 6
}}
}}
Objects: {{
Model: 11, "Model::Spine", "LimbNode" {{
Properties70: {{
P: "RotationPivot", "Vector3D", "Vector", "", 0.0, 0.0, 10.0
}}
}}
Model: 10, "Model::Hips", "LimbNode" {{
Properties70: {{
P: "Lcl Translation", "Lcl Translation", "", "A", 0.0, 0.0, 100.0
}}
}}
Model: 12, "Model::Body", "Mesh" {{
Version: 232
}}
Model: 13, "Model::Sword", "Mesh" {{
Properties70: {{
P: "RotationActive", "bool", "", "", 1
P: "PreRotation", "Vector3D", "Vector", "", 0.0, 0.0, 180.0
P: "GeometricTranslation", "Vector3D", "Vector", "", 100.0, 0.0, 0.0
}}
}}
Geometry: 20, "Geometry::Body", "Mesh" {{
{quad}
}}
Geometry: 21, "Geometry::Sword", "Mesh" {{
{quad}
}}
Geometry: 22, "Geometry::Wide", "Shape" {{
Indexes: *1 {{
a: 1
}}
Vertices: *3 {{
a: 20.0,0.0,0.0
}}
}}
Deformer: 23, "Deformer::", "Skin" {{
Version: 101
}}
Deformer: 24, "SubDeformer::", "Cluster" {{
Indexes: *4 {{
a: 0,1,2,3
}}
Weights: *4 {{
a: 1.0,1.0,0.5,0.5
}}
Transform: {down}
TransformLink: {up}
}}
Deformer: 25, "Deformer::", "BlendShape" {{
Version: 100
}}
Deformer: 26, "SubDeformer::Wide", "BlendShapeChannel" {{
DeformPercent: 0.0
}}
Material: 27, "Material::Skin", "" {{
ShadingModel: "lambert"
}}
Texture: 28, "Texture::Skin", "" {{
RelativeFilename: "C:\art\skin.png"
}}
AnimationStack: 32, "AnimStack::Take 001", "" {{
Version: 100
}}
AnimationStack: 30, "AnimStack::{take}", "" {{
Properties70: {{
P: "LocalStart", "KTime", "Time", "", 0
P: "LocalStop", "KTime", "Time", "", {two}
}}
}}
AnimationLayer: 31, "AnimLayer::", "" {{
Version: 100
}}
AnimationCurveNode: 40, "AnimCurveNode::T", "" {{
Properties70: {{
P: "d|Z", "Number", "", "A", 100.0
}}
}}
AnimationCurveNode: 42, "AnimCurveNode::R", "" {{
Version: 100
}}
AnimationCurveNode: 44, "AnimCurveNode::DeformPercent", "" {{
Version: 100
}}
{curves}}}
Connections: {{
C: "OO", 10, 0
C: "OO", 11, 10
C: "OO", 12, 0
C: "OO", 13, 0
C: "OO", 20, 12
C: "OO", 21, 13
C: "OO", 23, 20
C: "OO", 24, 23
C: "OO", 10, 24
C: "OO", 25, 20
C: "OO", 26, 25
C: "OO", 22, 26
C: "OO", 27, 12
C: "OP", 28, 27, "DiffuseColor"
C: "OO", 31, 30
C: "OO", 40, 31
C: "OO", 42, 31
C: "OO", 44, 31
C: "OP", 40, 10, "Lcl Translation"
C: "OP", 41, 40, "d|Y"
C: "OP", 42, 11, "Lcl Rotation"
C: "OP", 43, 42, "d|X"
C: "OP", 44, 26, "DeformPercent"
C: "OP", 45, 44, "d|DeformPercent"
}}
"#
    )
}

/// The same records as [`text`] gives, in the binary form.
pub(crate) fn binary(text: &str) -> Vec<u8> {
    let mut file = b"Kaydara FBX Binary  \0\x1a\0".to_vec();
    file.extend(7400u32.to_le_bytes());
    write_records(&mut text.lines().skip(1), &mut file);
    file
}

fn write_records(lines: &mut dyn Iterator<Item = &str>, file: &mut Vec<u8>) {
    while let Some((name, rest)) = lines.next().and_then(|line| line.split_once(": ")) {
        let is_array = rest.starts_with('*');
        let values: Vec<&str> =
            rest.trim_end_matches('{').split(',').map(str::trim).filter(|value| !value.is_empty()).collect();
        let mut bytes = Vec::new();
        if is_array {
            let items: Vec<&str> = lines.next().unwrap()["a: ".len()..].split(',').collect();
            let number = |item: &&str| item.parse::<f64>().map(f64::to_le_bytes).ok().filter(|_| item.contains('.'));
            bytes.push(if items[0].contains('.') { b'd' } else { b'l' });
            bytes.extend([items.len() as u32, 0, items.len() as u32 * 8].into_iter().flat_map(u32::to_le_bytes));
            bytes.extend(
                items
                    .iter()
                    .flat_map(|item| number(item).unwrap_or_else(|| item.parse::<i64>().unwrap().to_le_bytes())),
            );
            lines.next();
        } else {
            values.iter().for_each(|value| write_value(value, &mut bytes));
        }
        let start = file.len();
        file.extend([0, values.len() as u32, bytes.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        file.push(name.len() as u8);
        file.extend(name.bytes().chain(bytes));
        if rest.ends_with('{') && !is_array {
            write_records(lines, file);
        }
        let end = file.len() as u32;
        file[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
    file.extend([0; 13]);
}

fn write_value(value: &str, bytes: &mut Vec<u8>) {
    if value.starts_with('"') {
        let text = value.trim_matches('"');
        let text = text.split_once("::").map_or(text.to_owned(), |(class, name)| format!("{name}\0\x01{class}"));
        bytes.extend([b'S'].into_iter().chain((text.len() as u32).to_le_bytes()).chain(text.bytes()));
    } else if let Ok(whole) = value.parse::<i64>() {
        bytes.extend([b'L'].into_iter().chain(whole.to_le_bytes()));
    } else {
        bytes.extend([b'D'].into_iter().chain(value.parse::<f64>().unwrap().to_le_bytes()));
    }
}

/// It cuts the take into `Start`, and `Stride`, which loops and has an event. Their IDs are 7400000 and 7400002.
pub(crate) fn meta(guid: &str, take: &str) -> String {
    format!(
        "fileFormatVersion: 2\nguid: {guid}\nModelImporter:\n  fileIDToRecycleName:\n    7400000: Start\n    7400002: Stride\n  \
         animations:\n    clipAnimations:\n    - name: Start\n      takeName: {take}\n      firstFrame: 0\n      lastFrame: 15\n      \
         loopTime: 0\n      loopBlendPositionXZ: 1\n    - name: Stride\n      takeName: {take}\n      firstFrame: 30\n      lastFrame: 60\n      \
         loopTime: 1\n      loopBlend: 1\n      events:\n      - time: 0.25\n        functionName: Step\n  meshes:\n    globalScale: 1\n"
    )
}
