// A line of even width on the screen, with a dark border so that it shows against anything.
// shape, extra: each end, and its half width as an angle.

varies vec3 across;  // pixels from the middle, and of the side, times z
flat varies vec4 ink;

#ifdef VERTEX
void main() {
    const float NEAR_M = 0.06;
    vec4 a = clip(position + shape.xyz), b = clip(position + extra.xyz);
    vec4 cut = mix(a, b, (NEAR_M - a.w) / (b.w - a.w));
    bool unseen = max(a.w, b.w) < NEAR_M;
    a = a.w < NEAR_M ? cut : a;
    b = b.w < NEAR_M ? cut : b;
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * picture_px + 1e-6);
    vec4 here = corner.x < 0.0 ? a : b;
    float side_px = max(shape.w / pixel_rad, 0.7) + 1.5;
    across = vec3(corner.y * side_px, side_px, 1.0) * here.w;
    ink = colour;
    here.xy += vec2(-along.y, along.x) * corner.y * side_px * 2.0 / picture_px * here.w;
    gl_Position = unseen ? NOWHERE : here;
}
#else
void main() {
    float inside_px = (across.y - abs(across.x)) / across.z, core = saturate(inside_px - 1.0);
    pixel = vec4(ink.rgb * core, ink.a * max(core, 0.45 * saturate(inside_px)));
}
#endif
