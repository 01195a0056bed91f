#version 330 core

layout(location = 0) in vec3 position;

uniform mat4 clip_from_display;
uniform vec4 clip_plane;  // Its positive side is hidden.
uniform float point_size_px;
// A translation toward the camera in the display frame, which prevents z-fighting with the surface.
uniform vec3 depth_offset;

void main() {
  gl_Position = clip_from_display * vec4(position + depth_offset, 1.0);
  gl_Position.z *= gl_Position.w;
  gl_ClipDistance[0] = -dot(clip_plane, vec4(position, 1.0));
  gl_PointSize = point_size_px;
}
