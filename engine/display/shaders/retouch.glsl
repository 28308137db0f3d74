// Mirrors each eye's picture for its projector, and multiplies it by the blend mask.

varies vec2 at;  // from 0 to 1, from the bottom left

#ifdef VERTEX
void main() {
    at = 0.5 + 0.5 * corner.xy;
    gl_Position = vec4(corner.xy, 0.0, 1.0);
}
#else
uniform sampler2D drawn, mask;
uniform vec3 form;  // 1 to mirror sideways, 1 to mirror upside down, and how many eyes lie side by side

void main() {
    float side = floor(at.x * form.z);
    vec2 place = vec2(at.x * form.z - side, at.y);
    place = mix(place, 1.0 - place, form.xy);
    vec3 seen = textureLod(drawn, vec2((side + place.x) / form.z, place.y), 0.0).rgb;
    pixel = vec4(seen * textureLod(mask, vec2(place.x, 1.0 - place.y), 0.0).rgb, 1.0);
}
#endif
