// What all primitives share; build.rs appends it to each. Shading is done in view space, where the
// eye is at the origin and looks along -z.

// Mirrors `Globals` in src/render/globals.rs.
struct Globals {
    view: mat4x4f,
    projection: mat4x4f,
    box_low: vec3f,
    orthographic: u32,
    box_high: vec3f,
    bead_scale: f32,
    background: vec3f,
    pixels_per_point: f32,
    size: vec2f,
    // The distances of the front and the back of the box.
    haze: vec2f,
    // A bead's value v has the colour palette[(v - x) * y].
    value_to_index: vec2f,
    palette: array<vec4f, 32>,
}

@group(0) @binding(0) var<uniform> globals: Globals;

// Towards the lamp, which moves with the eye.
const KEY_LIGHT = vec3f(-0.42, 0.58, 0.698);

// A vertex that no triangle shows.
const NOWHERE = vec4f(0.0, 0.0, -1.0, 1.0);

struct Surface {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn to_view(point: vec3f) -> vec3f {
    return (globals.view * vec4f(point, 1.0)).xyz;
}

fn to_clip(point: vec3f) -> vec4f {
    return globals.projection * vec4f(point, 1.0);
}

fn view_rotation() -> mat3x3f {
    return mat3x3f(globals.view[0].xyz, globals.view[1].xyz, globals.view[2].xyz);
}

// The direction of the ray from the eye through a point.
fn ray_through(point: vec3f) -> vec3f {
    return select(normalize(point), vec3f(0.0, 0.0, -1.0), globals.orthographic != 0u);
}

// The corners of a square from -1 to 1, in the order of a triangle strip.
fn square_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
}

// The same corners as shares of a rectangle's two sides.
fn rectangle_share(vertex: u32) -> vec2f {
    return 0.5 + 0.5 * square_corner(vertex);
}

// That corner of a rectangle of the box, in view space.
fn rectangle_corner(vertex: u32, corner: vec3f, first_side: vec3f, second_side: vec3f) -> vec3f {
    let share = rectangle_share(vertex);
    return to_view(corner + share.x * first_side + share.y * second_side);
}

// Where a ray enters and leaves a sphere about the origin; it misses if x > y.
fn cross_sphere(origin: vec3f, ray: vec3f, radius: f32) -> vec2f {
    let nearest = -dot(origin, ray);
    let offset = origin + nearest * ray;
    let squared = radius * radius - dot(offset, offset);
    let half_chord = select(-1.0, sqrt(max(squared, 0.0)), squared >= 0.0);
    return vec2f(nearest - half_chord, nearest + half_chord);
}

// A warm key light, a cool sky, and a dark limb that sets touching spheres apart. Colours come and
// go gamma-encoded with an exponent of 2, which needs no pow().
fn lit(colour: vec3f, point: vec3f, normal: vec3f, ray: vec3f) -> vec4f {
    let facing = saturate(-dot(normal, ray));
    let sky = mix(vec3f(0.10, 0.09, 0.10), vec3f(0.26, 0.29, 0.35), 0.5 + 0.5 * normal.y);
    let direct = vec3f(0.86, 0.82, 0.76) * saturate(dot(normal, KEY_LIGHT));
    let limb = 0.3 + 0.7 * smoothstep(0.0, 0.65, facing);
    let glint = pow(saturate(dot(normal, normalize(KEY_LIGHT - ray))), 70.0);
    let shaded = sqrt(colour * colour * (sky + direct) * limb + 0.3 * glint);
    let behind = saturate((-point.z - globals.haze.x) / (globals.haze.y - globals.haze.x));
    return vec4f(mix(shaded, globals.background, 0.55 * behind * behind), 1.0);
}

fn surface(colour: vec3f, point: vec3f, normal: vec3f, ray: vec3f) -> Surface {
    let clip = to_clip(point);
    return Surface(lit(colour, point, normal, ray), clip.z / clip.w);
}
