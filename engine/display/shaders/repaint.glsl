// A pass over a finished picture, in which the eyes lie side by side. SIDE_BY_SIDE, TOP_BOTTOM, INTERLACED and
// ANAGLYPH put both on one screen. RETOUCH mirrors each for its projector, and multiplies it by the blend mask.

varies vec2 at;  // from 0 to 1, from the bottom left

#ifdef VERTEX
void main() {
    at = 0.5 + 0.5 * corner.xy;
    gl_Position = vec4(corner.xy, 0.0, 1.0);
}
#elif defined(RETOUCH)
uniform sampler2D drawn, mask;
uniform vec3 form;  // 1 to mirror sideways, 1 to mirror upside down, and how many eyes there are

void main() {
    float side = floor(at.x * form.z);
    vec2 place = vec2(at.x * form.z - side, at.y);
    place = mix(place, 1.0 - place, form.xy);
    vec3 seen = textureLod(drawn, vec2((side + place.x) / form.z, place.y), 0.0).rgb;
    pixel = vec4(seen * textureLod(mask, vec2(place.x, 1.0 - place.y), 0.0).rgb, 1.0);
}
#else
uniform sampler2D pair;
uniform float bottom_row;  // of the window, counted down from the top of the screen

vec3 seen(float side, vec2 place) { return textureLod(pair, vec2(0.5 * (side + place.x), place.y), 0.0).rgb; }

void main() {
#if defined(SIDE_BY_SIDE)
    vec3 shown = seen(0.0, vec2(2.0 * at.x, at.y));
#elif defined(TOP_BOTTOM)
    vec3 shown = seen(step(at.y, 0.5), vec2(at.x, fract(2.0 * at.y)));
#elif defined(INTERLACED)
    // Each row takes in half of its neighbours, or a thin line would reach only one eye.
    float side = mod(bottom_row - floor(gl_FragCoord.y), 2.0);
    vec2 half_row = vec2(0.0, 0.5 / textureSize(pair, 0).y);
    vec3 shown = 0.5 * (seen(side, at - half_row) + seen(side, at + half_row));
#else
    // The red filter also gets some of the green, or a red line on a white wall would not show through it.
    vec3 shown = vec3(dot(seen(0.0, at), vec3(0.65, 0.35, 0.0)), seen(1.0, at).gb);
#endif
    pixel = vec4(shown, 1.0);
}
#endif
