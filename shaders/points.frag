#version 330 core

uniform vec4 point_color;

out vec4 fragment_color;

void main() { fragment_color = point_color; }
