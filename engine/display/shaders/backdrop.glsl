// A dark hall behind everything, a little lighter at the horizon.

varies vec3 direction;

#ifdef VERTEX
void main() {
    direction = inverse(mat3(clip_from_room[0].xyw, clip_from_room[1].xyw, clip_from_room[2].xyw))
        * vec3(corner.xy, 1.0);
    gl_Position = vec4(corner.xy, 1.0, 1.0);
}
#else
void main() {
    float rise = direction.y * inversesqrt(dot(direction, direction)) + 0.12;
    float glow = 1.0 / (1.0 + 14.0 * rise * rise);
    pixel = vec4(mix(vec3(0.020, 0.030, 0.058), vec3(0.085, 0.125, 0.205), glow), 1.0);
}
#endif
