#include "renderer.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace {

GLuint create_buffer(const void *bytes, size_t size) {
  GLuint name = 0;
  glCreateBuffers(1, &name);
  glNamedBufferData(name, static_cast<GLsizeiptr>(size), bytes, GL_STATIC_DRAW);
  return name;
}

GLuint create_sampler(const EmbraTexture &texture) {
  GLuint name = 0;
  glCreateSamplers(1, &name);
  glSamplerParameteri(name, GL_TEXTURE_WRAP_S, texture.repeats_x ? GL_REPEAT : GL_CLAMP_TO_EDGE);
  glSamplerParameteri(name, GL_TEXTURE_WRAP_T, texture.repeats_y ? GL_REPEAT : GL_CLAMP_TO_EDGE);
  glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, texture.is_smooth ? GL_LINEAR : GL_NEAREST);
  glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER,
                      texture.is_smooth ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_NEAREST);
  return name;
}

void attach_shader(GLuint program, GLenum stage, const char *source) {
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

void set_enabled(GLenum capability, bool is_enabled) { (is_enabled ? glEnable : glDisable)(capability); }

}  // namespace

Renderer::Renderer(EmbraManager manager) : manager_(manager) {
  glCreateBuffers(1, &view_uniforms_);
  glCreateBuffers(3, streams_.data());
  // Creates every material now, so that an effect's first draw compiles no shader.
  const EmbraMaterialId *ids = nullptr;
  uint32_t count = 0;
  check_status(embra_materials(manager, &ids, &count));
  std::for_each_n(ids, count, [this](EmbraMaterialId id) { get_material(id); });
}

GLuint Renderer::get_program(EmbraMaterialId id, uint64_t key) {
  GLuint &program = programs_[key];
  if (program != 0) return program;
  const char *vertex = nullptr;
  const char *fragment = nullptr;
  check_status(embra_shaders(manager_, id, EMBRA_LANGUAGE_GLSL, &vertex, &fragment));
  program = glCreateProgram();
  attach_shader(program, GL_VERTEX_SHADER, vertex);
  attach_shader(program, GL_FRAGMENT_SHADER, fragment);
  glLinkProgram(program);
  GLint is_linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  if (is_linked != 0) return program;
  std::string log(4096, '\0');
  glGetProgramInfoLog(program, static_cast<GLsizei>(log.size()), nullptr, log.data());
  throw std::runtime_error(log);
}

GLuint Renderer::get_texture(EmbraMaterialId id, uint32_t slot, uint64_t key) {
  GLuint &name = textures_[key];
  if (name != 0) return name;
  EmbraTexture texture;
  check_status(embra_texture(manager_, id, slot, 16384, &texture));
  const bool is_half_float = texture.format == EMBRA_FORMAT_HALVES;
  const std::array<GLenum, 3> formats{GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA16F};
  auto width = static_cast<GLsizei>(texture.width);
  auto height = static_cast<GLsizei>(texture.height);
  const int levels = std::ilogb(std::max(width, height)) + 1;
  glCreateTextures(GL_TEXTURE_2D, 1, &name);
  glTextureStorage2D(name, levels, formats.at(texture.format), width, height);
  for (int level = 0; level < levels; level++) {
    glTextureSubImage2D(name, level, 0, 0, width, height, GL_RGBA,
                        is_half_float ? GL_HALF_FLOAT : GL_UNSIGNED_BYTE, texture.pixels);
    texture.pixels += static_cast<size_t>(width) * height * (is_half_float ? 8 : 4);
    width = std::max(width / 2, 1);
    height = std::max(height / 2, 1);
  }
  return name;
}

const Renderer::Material &Renderer::get_material(EmbraMaterialId id) {
  Material &material = materials_[id.bits];
  if (material.program != 0) return material;
  EmbraMaterial &state = material.state;
  check_status(embra_material(manager_, id, &state));
  material.uniforms = create_buffer(state.uniforms, state.uniform_bytes);
  glCreateVertexArrays(1, &material.vertex_array);
  GLuint vertices = 0;
  if (state.indices != nullptr) {
    vertices = create_buffer(state.vertices, state.vertex_bytes);
    glVertexArrayElementBuffer(material.vertex_array,
                               create_buffer(state.indices, sizeof(uint32_t) * state.elements));
  }
  std::for_each_n(state.inputs, state.input_count, [&](const EmbraVertexInput &input) {
    const bool is_instanced = input.stream != EMBRA_STREAM_VERTICES;
    const GLuint source = is_instanced ? streams_.at(input.stream) : vertices;
    glEnableVertexArrayAttrib(material.vertex_array, input.location);
    glVertexArrayAttribFormat(material.vertex_array, input.location, static_cast<GLint>(input.parts),
                              input.is_half ? GL_HALF_FLOAT : GL_FLOAT, GL_FALSE, 0);
    glVertexArrayVertexBuffer(material.vertex_array, input.location, source, input.offset,
                              static_cast<GLsizei>(input.stride));
    glVertexArrayBindingDivisor(material.vertex_array, input.location, is_instanced ? 1 : 0);
  });
  for (uint32_t slot = 0; slot < state.texture_count; slot++) {
    EmbraTexture description;
    check_status(embra_texture(manager_, id, slot, 0, &description));
    material.textures.at(slot) = get_texture(id, slot, description.key);
    material.samplers.at(slot) = create_sampler(description);
  }
  material.program = get_program(id, state.shader_key);
  return material;
}

void Renderer::draw_frame(const EmbraFrame &frame, bool is_distortion) {
  glNamedBufferData(view_uniforms_, frame.uniform_bytes, frame.uniforms, GL_STREAM_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, view_uniforms_);
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glCullFace(GL_FRONT);
  std::for_each_n(frame.draws, frame.draw_count, [&](const EmbraDraw &draw) {
    if ((draw.phase == EMBRA_PHASE_DISTORTION) != is_distortion) return;
    const Material &material = get_material(draw.material);
    const std::array<const void *, 3> records{draw.sprites, draw.forms, draw.extras};
    for (size_t stream = 0; stream < records.size(); stream++) {
      if (records.at(stream) != nullptr)
        glNamedBufferData(streams_.at(stream), GLsizeiptr{32} * draw.records, records.at(stream),
                          GL_STREAM_DRAW);
    }
    glUseProgram(material.program);
    glBindVertexArray(material.vertex_array);
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, material.uniforms);
    for (GLuint slot = 0; slot < material.state.texture_count; slot++) {
      // Units 5 and 6 have the scene's depth and color.
      const GLuint unit = slot < 5 ? slot : slot + 2;
      glBindTextureUnit(unit, material.textures.at(slot));
      glBindSampler(unit, material.samplers.at(slot));
    }
    set_enabled(GL_CULL_FACE, material.state.culls_front);
    set_enabled(GL_BLEND, material.state.blending != EMBRA_BLENDING_NONE);
    const GLenum factor = material.state.blending == EMBRA_BLENDING_MULTIPLY ? GL_DST_COLOR : GL_ONE;
    glBlendFuncSeparate(factor, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(material.state.writes_depth ? GL_TRUE : GL_FALSE);
    const auto elements = static_cast<GLsizei>(material.state.elements);
    const auto instances = static_cast<GLsizei>(draw.instances);
    if (material.state.indices != nullptr) {
      glDrawElementsInstanced(GL_TRIANGLES, elements, GL_UNSIGNED_INT, nullptr, instances);
    } else {
      glDrawArraysInstanced(material.state.is_triangle_strip ? GL_TRIANGLE_STRIP : GL_TRIANGLES, 0, elements,
                            instances);
    }
  });
}
