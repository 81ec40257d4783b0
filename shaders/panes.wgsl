// Translucent rectangles: see src/render/panes.rs.

struct Glass {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) corner: vec3f,
    @location(1) first_side: vec3f,
    @location(2) second_side: vec3f,
    @location(3) colour: vec4f,
) -> Glass {
    let point = rectangle_corner(index, corner, first_side, second_side);
    let from_outside = dot(view_rotation() * cross(first_side, second_side), ray_through(point)) < 0.0;
    return Glass(to_clip(point), vec4f(colour.rgb, colour.a * select(1.0, 0.25, from_outside)));
}

@fragment
fn fragment(in: Glass) -> @location(0) vec4f {
    return in.colour;
}
