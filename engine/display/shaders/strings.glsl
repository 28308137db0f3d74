// The strings of a racquet. shape.x: the radius inside the frame.

varies vec2 local;
flat varies float radius;

#ifdef VERTEX
void main() {
    radius = shape.x;
    local = corner.xy * radius;
    gl_Position = clip(position + rotate(rotation, vec3(local.x, 0.0, local.y)));
}
#else
const float SPACING_M = 0.021, THICKNESS = 0.13;  // as a part of the spacing

// The exact share of a pixel that strings cover, from the integral of their pattern.
vec2 covered(vec2 at, vec2 blur) {
    vec2 high = at + 0.5 * blur, low = at - 0.5 * blur;
    vec2 whole = (floor(high) - floor(low)) * THICKNESS;
    return (whole + min(fract(high), THICKNESS) - min(fract(low), THICKNESS)) / blur;
}

void main() {
    vec2 at = local / SPACING_M + 0.5 * (1.0 + THICKNESS);
    vec2 cover = covered(at, fwidth(at) + 1e-4);
    float strings = cover.x + cover.y - cover.x * cover.y;
    float alpha = mix(0.16, 1.0, strings);  // a faint shade between them shows the face against a pale wall
    pixel = vec4(vec3(0.98, 0.97, 0.88) * strings / alpha, alpha * step(length(local), radius));
}
#endif
