// What fills a doorway: ripples that run to its middle. shape.xy: half its width and height.

varies vec2 local;
flat varies vec3 ink;

#ifdef VERTEX
void main() {
    local = corner.xy;
    ink = colour.rgb;
    gl_Position = clip(position + rotate(rotation, vec3(corner.xy * shape.xy, 0.0)));
}
#else
void main() {
    float radius = length(local);
    float ripple = 0.5 + 0.5 * sin(16.0 * radius + 2.0 * atan(local.y, local.x + 1e-6) + 3.0 * clock_s);
    vec3 light = mix(vec3(1.0), ink * (0.55 + 0.45 * ripple), smoothstep(0.0, 0.6, radius));
    pixel = vec4(light, 0.85);
}
#endif
