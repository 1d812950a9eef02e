// Shared by the figure and ground shaders. Positions are in stage space, and the stage's colours are gamma-encoded.

struct Frame {
    clip_from_stage: mat4x4f,
    shadow_from_stage: mat4x4f,
    sky: vec4f,
    ground: vec4f,
    grid: vec4f,
    eye: vec3f,
    depth_of_height: f32,
    to_key_light: vec3f,
    shadow_texel: f32,
    to_fill_light: vec3f,
    ground_radius: f32,
    grid_phase: vec2f,
    grid_divisions: f32,
    shadow_map_side: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// `setback`, in character heights, moves the point away for the depth test alone.
fn to_clip(position: vec3f, setback: f32) -> vec4f {
    return frame.clip_from_stage * vec4(position, 1.0) + vec4(0.0, 0.0, setback * frame.depth_of_height, 0.0);
}

fn shadow_row(u: vec3f, weights: vec3f, v: f32, depth: f32) -> f32 {
    return dot(weights, vec3(
        textureSampleCompareLevel(shadow_map, shadow_sampler, vec2(u.x, v), depth),
        textureSampleCompareLevel(shadow_map, shadow_sampler, vec2(u.y, v), depth),
        textureSampleCompareLevel(shadow_map, shadow_sampler, vec2(u.z, v), depth),
    ));
}

struct Taps {
    places: vec3f,
    weights: vec3f,
}

// Three bilinear taps that add up to a smooth filter five texels wide (Castaño, "Shadow Mapping Summary").
fn shadow_taps(coordinate: f32) -> Taps {
    let texel = coordinate * frame.shadow_map_side + 0.5;
    let s = fract(texel);
    let weights = vec3(4.0 - 3.0 * s, 7.0, 1.0 + 3.0 * s);
    let offsets = vec3(3.0 - 2.0 * s, 3.0 + s, s) / weights + vec3(-2.0, 0.0, 2.0);
    return Taps((floor(texel) - 0.5 + offsets) / frame.shadow_map_side, weights / 12.0);
}

// How much of the key light reaches a point, from 0 to 1.
fn key_visibility(position: vec3f) -> f32 {
    let seen = (frame.shadow_from_stage * vec4(position, 1.0)).xyz;
    let outwards = max(abs(seen.x), abs(seen.y));
    if outwards >= 1.0 {
        return 1.0;
    }
    let u = shadow_taps(0.5 + 0.5 * seen.x);
    let v = shadow_taps(0.5 - 0.5 * seen.y);
    let depth = min(seen.z, 1.0);
    let lit = dot(v.weights, vec3(
        shadow_row(u.places, u.weights, v.places.x, depth),
        shadow_row(u.places, u.weights, v.places.y, depth),
        shadow_row(u.places, u.weights, v.places.z, depth),
    ));
    // A shadow fades at the edge of the map instead of being cut off.
    return mix(lit, 1.0, smoothstep(0.85, 1.0, outwards));
}

