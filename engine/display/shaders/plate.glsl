// A floor or wall of PAINT, WOOD or GLASS, from its front only. shape.xy: half its size.

varies vec3 point;
varies vec2 local;
flat varies vec2 half_size;
flat varies vec2 panel;
flat varies vec3 normal;
flat varies vec3 albedo;

#ifdef VERTEX
void main() {
    half_size = shape.xy;
    vec2 upright = abs(vec2(rotate(rotation, vec3(1.0, 0.0, 0.0)).y, rotate(rotation, vec3(0.0, 0.0, 1.0)).y));
    panel = 2.0 * half_size / mix(ceil(2.0 * half_size / 1.25), vec2(1.0), step(0.7, upright));
    local = corner.xy * half_size;
    point = position + rotate(rotation, vec3(local.x, 0.0, local.y));
    normal = up_of(rotation);
    albedo = to_linear(colour.rgb);
    gl_Position = dot(eye - position, normal) > 0.0 ? clip(point) : NOWHERE;
}
#else
const float BOARD_WIDTH_M = 0.075, BOARD_LENGTH_M = 1.1;
const float JOINT_M = 0.003;  // half the gap between painted panels

float scatter(float x) {
    x = fract(x * 0.1031);
    x *= x + 33.33;
    return fract(2.0 * x * x);
}

float zigzag(float x) { return abs(fract(x) - 0.5) * 4.0 - 1.0; }

// Boards along Z, each with its own tone and grain. Detail fades out before it is finer than a pixel.
vec3 maple() {
    vec2 at = local / vec2(BOARD_WIDTH_M, BOARD_LENGTH_M);
    vec2 blur = fwidth(at) + 1e-5;
    float row = floor(at.x);
    at.y += scatter(row + 71.0);
    float tone = scatter(row * 7.3 + floor(at.y) * 131.7) - 0.5;
    vec2 inset = 0.5 - abs(fract(at) - 0.5);
    vec2 inside = min(inset / blur, 1.0);  // neighbours meet at the mean tone, so their edges are smooth
    float grain = zigzag(at.x * 3.0 + tone * 9.0 + 0.5 * zigzag(at.y * 1.3 + tone * 5.0));
    float seam = (1.0 - inside.x) * min(0.014 / blur.x, 0.4) + (1.0 - inside.y) * min(0.001 / blur.y, 0.4);
    float shade = tone * inside.x * inside.y + 0.16 * grain * saturate(1.0 - 5.0 * blur.x);
    return (1.0 + shade * saturate(1.6 - 2.0 * blur.x) * vec3(0.20, 0.28, 0.40)) * (1.0 - seam);
}

void main() {
#ifdef GLASS
    float streak = zigzag((local.x + 0.6 * local.y) * 0.45);
    pixel = vec4(to_srgb(albedo), 0.09 + 0.04 * smoothstep(0.2, 1.0, streak));
#else
    vec3 lit = albedo * court_light(point, normal, half_size - abs(local));
#ifdef WOOD
    float grazing = 1.0 - dot(normalize(eye - point), normal);
    grazing *= grazing;
    lit = mix(lit * maple(), vec3(0.62, 0.60, 0.56), 0.3 * grazing * grazing);  // the varnish
#else
    vec2 joint = (0.5 - abs(fract((local + half_size) / panel) - 0.5)) * panel;
    vec2 blur = fwidth(local) + 1e-6;
    lit *= 1.0 - 0.2 * max(stripe(joint.x, JOINT_M, blur.x), stripe(joint.y, JOINT_M, blur.y));
#endif
    pixel = vec4(to_srgb(lit), 1.0);
#endif
}
#endif
