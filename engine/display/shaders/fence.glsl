// A grid at the edge of the play area. From its corner, shape.xyz and extra.xyz are its two sides.
// shape.w: about how far apart its bars are.

varies vec2 cell;
flat varies vec4 ink;

#ifdef VERTEX
void main() {
    vec2 along = 0.5 + 0.5 * corner.xy;
    cell = along * max(round(vec2(length(shape.xyz), length(extra.xyz)) / shape.w), 1.0);
    ink = colour;
    gl_Position = clip(position + shape.xyz * along.x + extra.xyz * along.y);
}
#else
void main() {
    vec2 offset = fract(cell + 0.5) - 0.5, blur = fwidth(cell) + 1e-6;
    vec2 half_width = max(vec2(0.015), 0.6 * blur);
    float bars = max(stripe(offset.x, half_width.x, blur.x), stripe(offset.y, half_width.y, blur.y));
    pixel = vec4(ink.rgb, ink.a * mix(0.1, 1.0, bars));
}
#endif
