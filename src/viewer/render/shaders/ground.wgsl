// The ground with its grid, and the marks on it.

// Keeps soles that rest exactly on the ground from fighting with it.
const GROUND_SETBACK = 0.006;

struct Spot {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) color: vec4f,
}

fn on_ground(place: vec2f) -> vec3f {
    return vec3(place.x, 0.0, place.y);
}

// 1 near the character, and 0 where the ground has become sky.
fn presence(place: vec2f) -> f32 {
    let nearness = 1.0 - smoothstep(0.1, 1.0, length(place) / frame.ground_radius);
    return nearness * nearness;
}

// How much of a pixel the lines at whole coordinates cover. They fade out before they are dense enough to shimmer.
fn grid_lines(coordinates: vec2f, per_pixel: vec2f, half_width: f32) -> f32 {
    let pixels_away = abs(fract(coordinates + 0.5) - 0.5) / per_pixel;
    let cover = saturate(half_width + 0.5 - pixels_away) * (1.0 - smoothstep(vec2(0.04), vec2(0.3), per_pixel));
    return max(cover.x, cover.y);
}

// Breaks up the bands that so slow a gradient would show in eight bits.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(floor(pixel), vec2(0.5, 0.25)) + 0.125) - 0.5) / 255.0;
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Spot {
    var corners = array(vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0));
    let place = corners[index] * frame.ground_radius;
    return Spot(to_clip(on_ground(place), GROUND_SETBACK), place, frame.ground);
}

@fragment
fn ground_fragment(spot: Spot) -> @location(0) vec4f {
    let across = dpdx(spot.place);
    let down = dpdy(spot.place);
    let per_pixel = max(sqrt(across * across + down * down), vec2(1e-7));
    let metres = spot.place + frame.grid_phase;
    let major = grid_lines(metres, per_pixel, 0.65);
    let minor = grid_lines(metres * frame.grid_divisions, per_pixel * frame.grid_divisions, 0.5);
    let lines = frame.grid * max(major, 0.35 * minor);

    // A dark ground needs a deeper shadow than a light one to show it as well.
    let shade = mix(0.5, 0.76, spot.color.g);
    let color = (spot.color.rgb * (1.0 - lines.a) + lines.rgb) * mix(shade, 1.0, key_visibility(on_ground(spot.place)));
    return vec4(mix(frame.sky.rgb, color, presence(spot.place)) + dither(spot.clip.xy), 1.0);
}

@vertex
fn mark_vertex(@location(0) place: vec2f, @location(1) color: vec4f) -> Spot {
    return Spot(to_clip(on_ground(place), 0.0), place, color);
}

@fragment
fn mark_fragment(spot: Spot) -> @location(0) vec4f {
    return spot.color * presence(spot.place);
}
