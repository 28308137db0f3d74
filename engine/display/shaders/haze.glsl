// The faint skin of a field or a trigger, thicker where it is seen edge on.
// shape: half its size, then 1 for a trigger, which is bolder. extra.x: how much it glows.

varies vec3 normal;
varies vec3 to_eye;
flat varies vec4 ink;

#ifdef VERTEX
void main() {
    vec3 point = position + rotate(rotation, corner * shape.xyz);
    normal = rotate(rotation, corner_normal / shape.xyz);
    to_eye = eye - point;
    ink = vec4(mix(colour.rgb, vec3(1.0), 0.6 * extra.x), 0.035 + 0.11 * shape.w + 0.5 * extra.x);
    gl_Position = clip_nearer(point, 0.004 * distance(eye, point));
}
#else
void main() {
    float edge_on = 1.0 - abs(dot(normalize(normal), normalize(to_eye)));
    pixel = vec4(ink.rgb, ink.a * (1.0 + 1.5 * edge_on * edge_on));
}
#endif
