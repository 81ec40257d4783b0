// Lines of a fixed width on the screen: see src/render/lines.rs.

struct Band {
    @builtin(position) clip: vec4f,
    // Pixels from the middle of the line.
    @location(0) @interpolate(linear) across: f32,
    // Dashes from its start.
    @location(1) along: f32,
    @location(2) @interpolate(flat) half_width: f32,
    @location(3) @interpolate(flat) colour: vec4f,
}

// Moves `end` towards `other` until it is in front of the near plane, where depth is 1.
fn in_front(end: vec4f, other: vec4f) -> vec4f {
    let room = 0.99 * end.w - end.z;
    let other_room = 0.99 * other.w - other.z;
    return select(end, mix(end, other, room / (room - other_room)), room < 0.0 && other_room > 0.0);
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width: f32,
    @location(3) dashes: f32,
    @location(4) colour: vec4f,
) -> Band {
    let first = in_front(to_clip(to_view(start)), to_clip(to_view(end)));
    let last = in_front(to_clip(to_view(end)), to_clip(to_view(start)));
    let run = (last.xy / last.w - first.xy / first.w) * globals.size;
    let sideways = vec2f(-run.y, run.x) / max(length(run), 1e-6);
    let corner = square_corner(index);
    let half_width = 0.5 * width * globals.pixels_per_point;
    // One more pixel, for the soft edge.
    let across = corner.y * (half_width + 1.0);
    let tip = select(first, last, corner.x > 0.0);
    let clip = vec4f(tip.xy + sideways * across * 2.0 / globals.size * tip.w, tip.zw);
    return Band(clip, across, max(corner.x, 0.0) * dashes, half_width, colour);
}

@fragment
fn fragment(in: Band) -> @location(0) vec4f {
    let drawn = abs(fract(in.along) - 0.5) > 0.18;
    let cover = select(0.0, saturate(in.half_width + 0.5 - abs(in.across)), drawn);
    return vec4f(in.colour.rgb, in.colour.a * cover);
}
