#version 330 core

// Applies screen-space ambient occlusion and antialiased outlines. Flips the image vertically, so that glReadPixels
// returns the top row first.

uniform sampler2D color_texture;
uniform sampler2D depth_texture;
uniform ivec2 viewport_size;
uniform float feature_px;
uniform float feature_depth;

out vec4 fragment_color;

const vec2 kSampleOffsets[6] =
    vec2[](vec2(2, 0), vec2(0, 2), vec2(3.2, 3.2), vec2(3.2, -3.2), vec2(7.5, 2), vec2(-2, 7.5));

float fetch_depth(ivec2 pixel) {
  return texelFetch(depth_texture, clamp(pixel, ivec2(0), viewport_size - 1), 0).r / feature_depth;
}

vec4 fetch_color(ivec2 pixel) {
  return texelFetch(color_texture, clamp(pixel, ivec2(0), viewport_size - 1), 0);
}

// Returns `depth` minus the mean depth at `pixel` +/- `offset`, in units of `feature_depth`. It is zero on any plane.
float compute_concavity(ivec2 pixel, float depth, ivec2 offset) {
  return depth - 0.5 * (fetch_depth(pixel + offset) + fetch_depth(pixel - offset));
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.x, float(viewport_size.y) - gl_FragCoord.y);
  fragment_color = fetch_color(pixel);
  float depth = fetch_depth(pixel);
  float edge_strength =
      max(abs(compute_concavity(pixel, depth, ivec2(1, 0))), abs(compute_concavity(pixel, depth, ivec2(0, 1))));
  if (edge_strength > 1.2) {
    fragment_color = (2.0 * fragment_color + fetch_color(pixel + ivec2(1, 0)) + fetch_color(pixel - ivec2(1, 0)) +
                      fetch_color(pixel + ivec2(0, 1)) + fetch_color(pixel - ivec2(0, 1))) / 6.0;
    fragment_color.rgb *= 1.0 - 0.45 * smoothstep(1.2, 4.0, edge_strength);
  }
  if (depth * feature_depth > 0.999) return;
  // Jitters the sample radius per pixel; otherwise a thin part would cast several sharp shadows.
  float sample_scale = feature_px * (0.6 + 0.6 * fract(dot(vec2(pixel), vec2(0.7549, 0.5698))));
  float occlusion = 0.0;
  for (int i = 0; i < 6; ++i) {
    ivec2 offset = ivec2(round(kSampleOffsets[i] * sample_scale));
    float slope = compute_concavity(pixel, depth, offset) / length(kSampleOffsets[i]);
    // Range check: geometry far in front of the pixel does not occlude it.
    occlusion += clamp(1.5 * slope, 0.0, 1.0) * (1.0 - smoothstep(0.6, 1.3, slope));
  }
  fragment_color.rgb *= 1.0 - 0.075 * occlusion;
}
