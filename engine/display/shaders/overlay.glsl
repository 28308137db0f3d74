// Text and rounded boxes, over the picture or on a PANEL in the room.
// shape: top left and size, in pixels from the top left of the page.
// extra: where its text starts in the sheet of labels, 1 if it is text, and the radius of its corners.

varies vec2 offset;
flat varies vec2 half_size;
flat varies vec4 source;
flat varies vec4 ink;

#ifdef VERTEX
uniform vec4 panel_centre;  // w: metres for each pixel of the page
uniform vec4 panel_rotation;

void main() {
    vec2 page_px = position.xy;
    half_size = 0.5 * shape.zw;
#ifdef PANEL
    float margin = 2.0 * pixel_rad * distance(eye, panel_centre.xyz) / panel_centre.w;  // for the soft edge
#else
    float margin = 0.0;
#endif
    vec2 at = clamp(shape.xy + half_size + (half_size + margin) * corner.xy, vec2(-margin), page_px + margin);
    offset = at - shape.xy;
    source = extra;
    ink = colour;
    vec2 from_middle = (at - 0.5 * page_px) * vec2(1.0, -1.0);
#ifdef PANEL
    vec3 point = panel_centre.xyz + rotate(panel_rotation, vec3(from_middle * panel_centre.w, 0.0));
    gl_Position = clip_nearer(point, 0.004 * distance(eye, point));
#else
    gl_Position = vec4(2.0 * from_middle / page_px, 0.0, 1.0);
#endif
}
#else
uniform sampler2D sheet;

#ifdef PANEL
float lettered(vec2 at) {
    bool inside = all(lessThan(abs(at - half_size), half_size));
    vec2 texel = source.xy + clamp(at, vec2(0.5), 2.0 * half_size - 0.5);
    return inside ? textureLod(sheet, texel / textureSize(sheet, 0), 0.0).r : 0.0;
}
#endif

void main() {
    vec2 beyond = max(abs(offset - half_size) - half_size + source.w, 0.0);
#ifdef PANEL
    vec2 inset = half_size - source.w - abs(offset - half_size);
    float inside = source.w - length(beyond) + max(min(inset.x, inset.y), 0.0);
    float box = saturate(0.5 + 1.4 * inside / length(fwidth(offset)));
    // Four looks at each pixel keep the letters whole when the panel is far away.
    vec2 a = 0.375 * dFdx(offset) + 0.125 * dFdy(offset), b = 0.375 * dFdy(offset) - 0.125 * dFdx(offset);
    float text = 0.25 * (lettered(offset + a) + lettered(offset - a) + lettered(offset + b) + lettered(offset - b));
#else
    float box = saturate(max(source.w, 0.5) + 0.5 - length(beyond));
    float text = texelFetch(sheet, ivec2((source.xy + offset) * source.z), 0).r;
#endif
    pixel = vec4(ink.rgb, ink.a * mix(box, text, source.z));
}
#endif
