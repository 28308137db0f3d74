// Text and rounded boxes. shape: top left and size, in pixels from the top left of the picture.
// extra: where its text starts in the sheet of labels, 1 if it is text, and the radius of its corners.

varies vec2 offset;
flat varies vec2 half_size;
flat varies vec4 source;
flat varies vec4 ink;

#ifdef VERTEX
void main() {
    half_size = 0.5 * shape.zw;
    vec2 at = clamp(shape.xy + half_size * (1.0 + corner.xy), vec2(0.0), picture_px);
    offset = at - shape.xy;
    source = extra;
    ink = colour;
    gl_Position = vec4((2.0 * at / picture_px - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D sheet;

void main() {
    vec2 beyond = max(abs(offset - half_size) - half_size + source.w, 0.0);
    float box = saturate(max(source.w, 0.5) + 0.5 - length(beyond));
    float text = texelFetch(sheet, ivec2((source.xy + offset) * source.z), 0).r;
    pixel = vec4(ink.rgb, ink.a * mix(box, text, source.z));
}
#endif
