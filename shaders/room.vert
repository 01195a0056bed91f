#version 330 core

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;  // Zero if unknown.
layout(location = 2) in vec4 color;   // Alpha is 0 on walls, which are visible only from inside the room.

uniform mat4 clip_from_room;
uniform mat3 camera_from_room;
uniform float point_size_px;
uniform float diffuse_weight;  // 0 for unlit colors, 1 for directional lighting.
uniform float depth_bias;      // Toward the camera, in normalized depth.

out vec3 shaded_color;
out float cull_weight;  // 1 on a back-facing wall, otherwise 0.

void main() {
  vec3 normal_in_camera = camera_from_room * normal;
  gl_Position = clip_from_room * vec4(position, 1.0);
  gl_Position.z = (gl_Position.z - depth_bias) * gl_Position.w;
  cull_weight = color.a < 0.5 && normal_in_camera.z > 0.0 ? 1.0 : 0.0;
  gl_PointSize = point_size_px;
  float intensity = 0.35 + 0.75 * abs(dot(normal_in_camera, vec3(-0.35, -0.6, -0.72)));
  shaded_color = color.rgb * mix(1.0, intensity, diffuse_weight * dot(normal_in_camera, normal_in_camera));
}
