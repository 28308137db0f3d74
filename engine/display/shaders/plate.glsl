// A floor or wall of PAINT, WOOD or GLASS, from its front only. shape.xy: half its size.

varies vec3 towards;
varies vec2 local;
varies vec3 at;  // xy: in boards, panels or streaks. z: how much the varnish shines
flat varies vec2 half_size;
flat varies vec3 normal;
flat varies vec3 albedo;

#ifdef VERTEX
const vec2 BOARD_M = vec2(0.075, 1.1);
const float PANEL_M = 1.25;

void main() {
    vec2 local_m = corner.xy * shape.xy;
    vec3 point = position + rotate(rotation, vec3(local_m.x, 0.0, local_m.y));
    normal = up_of(rotation);
    albedo = to_linear(colour.rgb);
    towards = (lamps.xyz - point) / lamps.w;
    local = local_m / lamps.w;
    half_size = shape.xy / lamps.w;
    float height_m = dot(eye - position, normal);
#if defined(GLASS)
    at = vec3(0.45 * local_m.x + 0.27 * local_m.y, 0.0, 0.0);
#elif defined(WOOD)
    at = vec3(local_m / BOARD_M, 0.035 * clip(point).w / max(height_m, 0.01) - 0.05);
#else
    vec2 upright = step(0.7, abs(unrotate(rotation, vec3(0.0, 1.0, 0.0)).xz));  // panels run from floor to top
    at = vec3((0.5 + 0.5 * corner.xy) * mix(ceil(2.0 * shape.xy / PANEL_M), vec2(1.0), upright), 0.0);
#endif
    gl_Position = height_m > 0.0 ? clip(point) : NOWHERE;
}
#else
float scatter(float x) {
    x = fract(x * 0.1031);
    x *= x + 33.33;
    return fract(2.0 * x * x);
}

float zigzag(float x) { return abs(fract(x) - 0.5) * 4.0 - 1.0; }

// Boards along Z, each with its own tone and grain. Detail fades out before it is finer than a pixel.
vec3 maple() {
    vec2 sharpness = 1.0 / (fwidth(at.xy) + 1e-5);  // pixels for each board
    float row = floor(at.x);
    vec2 board = vec2(at.x, at.y + scatter(row + 71.0));
    float tone = scatter(row * 7.3 + floor(board.y) * 131.7) - 0.5;
    // Neighbours meet at the mean tone, so their edges are smooth.
    vec2 inside = min((0.5 - abs(fract(board) - 0.5)) * sharpness, 1.0);
    float grain = zigzag(board.x * 3.0 + tone * 9.0 + 0.5 * zigzag(board.y * 1.3 + tone * 5.0));
    float seam = dot(1.0 - inside, min(vec2(0.007, 0.0005) * sharpness, 0.2));
    float shade = tone * inside.x * inside.y + grain * clamp(0.012 * sharpness.x - 0.06, 0.0, 0.13);
    return 1.0 - seam + shade * saturate(0.5 * sharpness.x - 0.5) * vec3(0.09, 0.13, 0.19);
}

void main() {
    vec3 lit = to_srgb(albedo * court_light(towards, normal, half_size - abs(local)));
#if defined(GLASS)
    pixel = vec4(to_srgb(albedo), 0.09 + 0.04 * smoothstep(0.2, 1.0, zigzag(at.x)));
#elif defined(WOOD)
    pixel = vec4(mix(lit * maple(), vec3(0.82, 0.80, 0.76), clamp(at.z, 0.0, 0.2)), 1.0);
#else
    vec2 joints = 1.0 - min((0.5 - abs(fract(at.xy) - 0.5)) / (fwidth(at.xy) + 1e-6), 1.0);
    pixel = vec4(lit * (1.0 - 0.05 * max(joints.x, joints.y)), 1.0);
#endif
}
#endif
