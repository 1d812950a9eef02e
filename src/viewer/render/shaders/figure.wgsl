// Morphs, skins and lights the parts of a figure. The posing matches `pose::skin`.

const TABLE_WIDTH = 2048u;

@group(1) @binding(0) var shape_table: texture_2d<f32>;
@group(1) @binding(1) var pose_table: texture_2d<f32>;
@group(2) @binding(0) var base_color: texture_2d<f32>;
@group(2) @binding(1) var base_color_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) influences: vec2u,
}

struct Instance {
    @location(5) color: vec4f,
    @location(6) first_matrix: u32,
    @location(7) skinned: u32,
    @location(8) morphs: vec2u,
    // Alpha cutoff, patterned, setback and ghost opacity.
    @location(9) style: vec4f,
}

struct Surface {
    // A ghost's two layers must agree on depth to the last bit.
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // Alpha cutoff, patterned and ghost opacity.
    @location(4) style: vec3f,
}

fn shape_entry(index: u32) -> vec4f {
    return textureLoad(shape_table, vec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

fn pose_entry(index: u32) -> vec4f {
    return textureLoad(pose_table, vec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

// Transposed, so it multiplies from the right.
fn pose_matrix(first: u32) -> mat3x4f {
    return mat3x4f(pose_entry(first), pose_entry(first + 1u), pose_entry(first + 2u));
}

fn skin_matrix(influences: vec2u, first_matrix: u32) -> mat3x4f {
    var sum = mat3x4f();
    for (var entry = influences.x; entry < influences.y; entry++) {
        let pairs = shape_entry(entry);
        sum += pose_matrix(first_matrix + 3u * u32(pairs.x)) * pairs.y;
        sum += pose_matrix(first_matrix + 3u * u32(pairs.z)) * pairs.w;
    }
    return sum;
}

fn normalize_or_zero(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

@vertex
fn pose(@builtin(vertex_index) index: u32, vertex: Vertex, instance: Instance) -> Surface {
    var position = vertex.position;
    var normal = vertex.normal;
    for (var entry = instance.morphs.x; entry < instance.morphs.y; entry++) {
        let morph = pose_entry(entry);
        if index >= u32(morph.x) && index < u32(morph.y) {
            let offsets = u32(morph.z) + 2u * (index - u32(morph.x));
            position += shape_entry(offsets).xyz * morph.w;
            normal += shape_entry(offsets + 1u).xyz * morph.w;
        }
    }

    var rows: mat3x4f;
    if instance.skinned != 0u {
        rows = skin_matrix(vertex.influences, instance.first_matrix);
    } else {
        rows = pose_matrix(instance.first_matrix);
    }
    position = vec4(position, 1.0) * rows;
    // Cofactors keep a normal true under uneven scale, and turn it over with the winding under a mirror.
    normal *= mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));

    let color = instance.color * vec4(mix(vec3(1.0), vertex.color.rgb, instance.style.y), vertex.color.a);
    let clip = to_clip(position, instance.style.z);
    return Surface(clip, position, normalize_or_zero(normal), vertex.uv, color, instance.style.xyw);
}

fn albedo(surface: Surface) -> vec4f {
    let texel = textureSample(base_color, base_color_sampler, surface.uv);
    return surface.color * vec4(mix(vec3(1.0), texel.rgb, surface.style.y), texel.a);
}

// The normal on the side that is seen. A mesh without normals gets its triangle's.
fn seen_normal(surface: Surface, is_front: bool) -> vec3f {
    let face = cross(dpdx(surface.position), dpdy(surface.position));
    if dot(surface.normal, surface.normal) < 1e-6 {
        return normalize_or_zero(face) * sign(dot(face, frame.eye - surface.position));
    }
    return normalize(surface.normal) * select(-1.0, 1.0, is_front);
}

// 0 where a surface faces the eye, and 1 on its outline.
fn grazing(normal: vec3f, to_eye: vec3f) -> f32 {
    return 1.0 - saturate(dot(normal, to_eye));
}

fn to_gamma(linear: vec3f) -> vec3f {
    let color = saturate(linear);
    return select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, color < vec3(0.0031308));
}

fn shade(surface: Surface, normal: vec3f, color: vec3f) -> vec3f {
    let to_eye = normalize(frame.eye - surface.position);
    // Looking the shadow up a little off the surface keeps the surface from shading itself.
    let visibility = key_visibility(surface.position + normal * 2.5 * frame.shadow_texel);
    let key = saturate(dot(normal, frame.to_key_light)) * mix(0.15, 1.0, visibility);
    let fill = saturate(dot(normal, frame.to_fill_light));
    let hemisphere = mix(vec3(0.10, 0.095, 0.09), vec3(0.24, 0.255, 0.28), 0.5 + 0.5 * normal.y);
    let light = hemisphere + vec3(0.62, 0.60, 0.56) * key + vec3(0.44, 0.445, 0.46) * fill * fill;

    // These two do not depend on the colour, so that a black model has form too.
    let sheen = 0.06 * key * pow(saturate(dot(normal, normalize(frame.to_key_light + to_eye))), 24.0);
    let edge = grazing(normal, to_eye);
    let rim = edge * edge * edge * (0.65 + 0.35 * normal.y);
    return to_gamma(color * (light + 0.18 * rim) + sheen + 0.03 * rim);
}

@fragment
fn opaque(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4(shade(surface, seen_normal(surface, is_front), albedo(surface).rgb), 1.0);
}

@fragment
fn opaque_cut_out(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = albedo(surface);
    let normal = seen_normal(surface, is_front);
    if color.a < surface.style.x {
        discard;
    }
    return vec4(shade(surface, normal, color.rgb), 1.0);
}

@fragment
fn blended(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = albedo(surface);
    return vec4(shade(surface, seen_normal(surface, is_front), color.rgb), 1.0) * saturate(color.a);
}

@fragment
fn ghost(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = seen_normal(surface, is_front);
    let edge = grazing(normal, normalize(frame.eye - surface.position));
    let rim = edge * edge;
    let light = 0.55 + 0.25 * dot(normal, frame.to_key_light) + 0.6 * rim;
    // Denser at the outline, like a shell of glass; fully clear and fully opaque stay as they are.
    let opacity = 1.0 - pow(max(1.0 - surface.style.z, 1e-6), 0.8 + 2.2 * rim);
    return vec4(to_gamma(surface.color.rgb * light), 1.0) * opacity;
}

// For the layers that write only depth.

@fragment
fn keep() {}

@fragment
fn cut_out(surface: Surface) {
    if albedo(surface).a < surface.style.x {
        discard;
    }
}
