// Copies the finished, gamma-encoded picture over the whole viewport.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    return vec4(textureSample(picture, picture_sampler, corner.uv).rgb, 1.0);
}

// For a surface that does its own sRGB encoding.
@fragment
fn copy_as_linear(corner: Corner) -> @location(0) vec4f {
    let gamma = textureSample(picture, picture_sampler, corner.uv).rgb;
    return vec4(select(pow((gamma + 0.055) / 1.055, vec3(2.4)), gamma / 12.92, gamma < vec3(0.04045)), 1.0);
}
