// Put before every other shader. Each of those holds both stages, under VERTEX and FRAGMENT.
// Colours arrive in sRGB, are lit in linear light, and leave in sRGB with a straight alpha.

const int FLOORS = 4;

struct Eye {
    mat4 matrix;
    vec4 place;
};

layout(std140) uniform Camera {
    vec2 picture_px;  // for each eye
    Eye eyes[2];
};

#if defined(VERTEX) && defined(STEREO)
#define SIDE (gl_InstanceID & 1)
#define main main_for_one_eye
#else
#define SIDE 0
#endif
#define clip_from_room eyes[SIDE].matrix
#define eye eyes[SIDE].place.xyz
#define pixel_rad eyes[SIDE].place.w  // the angle that one pixel covers, in the middle of the picture

struct Floor {
    vec4 centre;
    vec4 rotation;
    vec4 half_size;  // in x and y; zero where there is no floor
};

layout(std140) uniform Room {
    vec4 lamps;  // the middle of the two rows of lamps; w is their height above the floor
    vec4 lamp_spacing;  // from the middle to a row in x, and to the next lamp in z
    Floor floors[FLOORS];
};
#define clock_s lamp_spacing.w  // the world's

#ifdef VERTEX
#define varies out
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 corner_normal;
layout(location = 2) in vec4 paint;
layout(location = 3) in float bone;
layout(location = 4) in vec3 position;
layout(location = 5) in vec4 rotation;
layout(location = 6) in vec4 shape;  // each shader says what it keeps in shape and extra
layout(location = 7) in vec4 extra;
layout(location = 8) in vec4 colour;
const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);
#else
#define varies in
out vec4 pixel;
#endif

float saturate(float x) { return clamp(x, 0.0, 1.0); }

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

vec3 unrotate(vec4 q, vec3 v) { return rotate(vec4(-q.xyz, q.w), v); }

vec3 up_of(vec4 q) { return rotate(q, vec3(0.0, 1.0, 0.0)); }

vec4 clip(vec3 point) { return clip_from_room * vec4(point, 1.0); }

// The same place in the picture, but nearer, so that it wins against the surface that it lies on.
vec4 clip_nearer(vec3 point, float by_m) {
    return clip(mix(point, eye, min(by_m / distance(point, eye), 0.5)));
}

// Right, up and towards the eye, for a square that faces it.
mat3 facing_eye(vec3 point) {
    vec3 back = normalize(eye - point);
    vec3 right = normalize(vec3(back.z + 1e-6, 0.0, -back.x));
    return mat3(right, cross(back, right), back);
}

vec3 to_linear(vec3 c) { return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c)); }

// Within about one part in 255 of the standard curve, without a pow for each pixel.
vec3 to_srgb(vec3 c) {
    return min(12.92 * c, 1.13005 * sqrt(max(c, 0.0031308) - 0.00228) - 0.13448 * c + 0.005719);
}

// How much of a pixel, `blur` wide and `offset` from the middle of a stripe, the stripe covers.
float stripe(float offset, float half_width, float blur) {
    return saturate((min(offset + 0.5 * blur, half_width) - max(offset - 0.5 * blur, -half_width)) / blur);
}

// The light from a small flat lamp that faces down.
float lamp(vec3 towards, vec3 normal) {
    float squared = dot(towards, towards) + 0.02;
    return max(dot(towards, normal), 0.0) * towards.y / (squared * squared);
}

// The light on a plate: pools from six lamps, and less in the corners. `towards` leads to the middle of the
// lamps, and `inset` to the plate's nearest edges; both are in heights of the lamps.
vec3 court_light(vec3 towards, vec3 normal, vec2 inset) {
    vec3 x = vec3(lamp_spacing.x, 0.0, 0.0), z = vec3(0.0, 0.0, lamp_spacing.z);
    float pools = lamp(towards - x - z, normal) + lamp(towards - x, normal) + lamp(towards - x + z, normal)
        + lamp(towards + x - z, normal) + lamp(towards + x, normal) + lamp(towards + x + z, normal);
    pools = max(pools, 0.0) / (1.0 + 0.3 * abs(pools));
    vec2 closed = 1.0 - min(3.2 * max(lamps.w / 6.1, 1.0) * inset, 1.0);  // no wider in a hall than on a court
    vec2 open = 1.0 - 0.42 * closed * closed * closed;
    vec3 off_the_floor = vec3(0.24, 0.17, 0.08) * max(-normal.y, 0.0);
    return (vec3(0.22, 0.245, 0.30) + off_the_floor + vec3(0.53, 0.485, 0.41) * pools) * (open.x * open.y);
}

// The light on anything that moves: from above and behind the player, bounced off the floor, and a rim.
vec3 shaded(vec3 albedo, vec3 normal, vec3 to_eye, float gloss) {
    const vec3 KEY = vec3(-0.36, 0.8, 0.48);
    vec3 ambient = mix(vec3(0.38, 0.29, 0.21), vec3(0.38, 0.41, 0.48), 0.5 + 0.5 * normal.y);
    float key = saturate(0.15 + 0.85 * dot(normal, KEY));
    float rim = 1.0 - saturate(dot(normal, to_eye));
    float glint = saturate(1.0 + 9.0 * (dot(normal, normalize(KEY + to_eye)) - 1.0));
    glint *= glint;
    return albedo * (ambient + vec3(0.80, 0.76, 0.68) * key + 0.45 * rim * rim * rim) + gloss * glint * glint;
}
