// A ring with a dark border, so that it shows against anything. It lies across the normal in extra.xyz,
// or faces the eye if extra.w is 1. shape: radius, half width, how solid its inside is, and its border.

varies vec2 offset;
flat varies vec4 form;
flat varies vec4 ink;

#ifdef VERTEX
void main() {
    mat3 axes = facing_eye(position);
    if (extra.w == 0.0) {
        vec3 side = normalize(cross(extra.xyz, abs(extra.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
        axes = mat3(side, cross(extra.xyz, side), extra.xyz);
    }
    float away_m = distance(eye, position);
    float pixel_m = pixel_rad * away_m / max(abs(dot(axes[2], eye - position)) / away_m, 0.1);
    const float WIDEST_RAD = 0.008;  // or, at arm's length in a headset, its line would hide the ball
    form = vec4(shape.x, max(min(shape.y, WIDEST_RAD * away_m), 0.8 * pixel_rad * away_m), shape.zw);
    ink = colour;
    offset = corner.xy * (form.x + 2.0 * form.y + 2.0 * pixel_m);
    vec3 point = position + axes * vec3(offset, 0.0);
    gl_Position = clip_nearer(point, 0.003 * distance(eye, point));
}
#else
void main() {
    float radius = length(offset), outside = radius - form.x;
    float blur = length(vec2(dFdx(radius), dFdy(radius))) + 1e-6;
    float cover = max(stripe(outside, form.y, blur), form.z * saturate(0.5 - outside / blur));
    float border = form.w * stripe(outside, 1.3 * form.y + blur, blur) * (1.0 - cover);
    pixel = vec4(ink.rgb * cover / max(cover + border, 1e-4), ink.a * (cover + border));
}
#endif
