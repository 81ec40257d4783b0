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
    // At 4, each of four samples asks its own quarter of the sky's lamps.
    lamp_stride: u32,
    // Whether places beyond the palette begin it again, as those of types do.
    palette_repeats: u32,
    // The clipping planes: see `ClipPlanes` in src/render/bounds.rs.
    kept_low: vec4f,
    kept_high: vec4f,
    kept_normal: vec3f,
    // The width of a texel of the sky's maps, and the centre and radius of the ball that they cover.
    sky_texel: f32,
    dome: vec4f,
    palette: array<vec4f, 32>,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// See src/render/occlusion.rs.
override OCCLUDED = false;
const LAMPS = 48u;
@group(0) @binding(7) var<uniform> lamps: array<mat3x3f, LAMPS>;
@group(0) @binding(8) var sky_maps: texture_depth_2d_array;
@group(0) @binding(9) var in_front_of: sampler_comparison;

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

fn to_world(point: vec3f) -> vec3f {
    return (point - globals.view[3].xyz) * view_rotation();
}

// Whether a point of the box lies within the clipping planes.
fn is_kept(point: vec3f) -> bool {
    let heights = vec4f(point, dot(point, globals.kept_normal));
    return all(globals.kept_low <= heights) && all(heights <= globals.kept_high);
}

// The stretch of a ray within something, and the normal where it enters. It misses if entry > exit.
struct Stretch {
    entry: f32,
    exit: f32,
    normal: vec3f,
}

// Through what the clipping planes leave of the box from `low` to `high`, all in the box's frame.
fn cross_kept(start: vec3f, ray: vec3f, low: vec3f, high: vec3f) -> Stretch {
    let heights = vec4f(start, dot(start, globals.kept_normal));
    let rises = vec4f(ray, dot(ray, globals.kept_normal));
    let heading = select(rises, vec4f(1e-9), abs(rises) < vec4f(1e-9));
    let bottom = max(globals.kept_low, vec4f(low, -1e9));
    let top = min(globals.kept_high, vec4f(high, 1e9));
    let rising = heading > vec4f(0.0);
    let entries = (select(top, bottom, rising) - heights) / heading;
    let exits = (select(bottom, top, rising) - heights) / heading;
    let entry = max(max(entries.x, entries.y), max(entries.z, entries.w));
    let face = -sign(heading) * vec4f(entries == vec4f(entry));
    return Stretch(entry, min(min(exits.x, exits.y), min(exits.z, exits.w)), face.xyz + face.w * globals.kept_normal);
}

// The direction of the ray from the eye through a point.
fn ray_through(point: vec3f) -> vec3f {
    return select(normalize(point), vec3f(0.0, 0.0, -1.0), globals.orthographic != 0u);
}

// The corners of a square from -1 to 1, in the order of a triangle strip.
fn square_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
}

// The corners of a cube's face about its middle, for six vertices that make two triangles.
fn face_corner(vertex: u32, axes: mat3x3f, normal: u32) -> vec3f {
    let corner = square_corner(vertex % 3u + vertex % 6u / 3u);
    return corner.x * axes[(normal + 1u) % 3u] + corner.y * axes[(normal + 2u) % 3u];
}

// The corners of a square as shares of a rectangle's two sides.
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

// The light that a point of a surface gets from the part of the sky that it sees. The sky is 1 on
// average and brighter towards the key light, which gives soft shadows and sets a crowd's sides apart.
fn open_sky(point: vec3f, normal: vec3f) -> f32 {
    let clip = to_clip(point);
    let sample = vec2u((0.5 + 0.5 * clip.xy / clip.w) * globals.size) & vec2u(1u);
    let outward = normal * view_rotation();
    // Off the surface, lest it shade itself.
    let place = (to_world(point) + 1.2 * globals.sky_texel * outward - globals.dome.xyz) / globals.dome.w;
    let key = KEY_LIGHT * view_rotation();
    var sums = vec2f(0.0);
    for (var lamp = (sample.x + 2u * sample.y) % globals.lamp_stride; lamp < LAMPS; lamp += globals.lamp_stride) {
        let seen = place * lamps[lamp];
        let open = textureSampleCompareLevel(sky_maps, in_front_of, 0.5 + vec2f(0.5, -0.5) * seen.xy, lamp, 0.5 + 0.25 * seen.z);
        let towards = lamps[lamp][2];
        sums += saturate(dot(outward, towards)) * vec2f(open * (1.0 + dot(towards, key)), 1.0);
    }
    return sums.x / max(sums.y, 1e-6);
}

// A warm key light, a cool sky, and a dark limb that sets touching spheres apart. Colours come and
// go gamma-encoded with an exponent of 2, which needs no pow().
fn lit(colour: vec3f, point: vec3f, normal: vec3f, ray: vec3f) -> vec4f {
    let facing = saturate(-dot(normal, ray));
    let sky = mix(vec3f(0.10, 0.09, 0.10), vec3f(0.26, 0.29, 0.35), 0.5 + 0.5 * normal.y);
    let direct = vec3f(0.86, 0.82, 0.76) * saturate(dot(normal, KEY_LIGHT));
    let limb = 0.3 + 0.7 * smoothstep(0.0, 0.65, facing);
    let glint = pow(saturate(dot(normal, normalize(KEY_LIGHT - ray))), 70.0);
    var light = colour * colour * (sky + direct) * limb + 0.3 * glint;
    if OCCLUDED {
        // Most of the light then comes from the sky.
        let open = open_sky(point, normal);
        light = (colour * colour * (0.36 + sky + 0.3 * direct) * (0.4 + 0.6 * limb) + 0.15 * glint) * (0.03 + 0.95 * open);
    }
    let shaded = sqrt(light);
    let behind = saturate((-point.z - globals.haze.x) / (globals.haze.y - globals.haze.x));
    return vec4f(mix(shaded, globals.background, 0.55 * behind * behind), 1.0);
}

fn depth_of(point: vec3f) -> f32 {
    let clip = to_clip(point);
    return clip.z / clip.w;
}

fn surface(colour: vec3f, point: vec3f, normal: vec3f, ray: vec3f) -> Surface {
    return Surface(lit(colour, point, normal, ray), depth_of(point));
}
