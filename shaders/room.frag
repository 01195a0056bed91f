#version 330 core

in vec3 shaded_color;
in float cull_weight;

out vec4 fragment_color;

void main() {
  if (cull_weight > 0.05) discard;
  fragment_color = vec4(shaded_color, 1.0);
}
