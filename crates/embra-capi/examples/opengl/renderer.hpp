// Draws any of Embra's materials with OpenGL 4.5.
#pragma once

#include <GL/glcorearb.h>

#include <array>
#include <stdexcept>
#include <unordered_map>

#include "embra.h"

inline void check_status(EmbraStatus status) {
  if (status != EMBRA_STATUS_OK) throw std::runtime_error(embra_last_error());
}

// Caches its OpenGL objects for the lifetime of the context. A game would free the objects of materials that
// `embra_materials` no longer lists.
class Renderer {
 public:
  static constexpr GLuint SCENE_COLOR_UNIT = 6;

  explicit Renderer(EmbraManager manager);

  // Draws the distortion phase if `is_distortion`, and otherwise all other phases, into the bound
  // framebuffer, which must hold linear color.
  void draw_frame(const EmbraFrame &frame, bool is_distortion);

 private:
  static constexpr int TEXTURE_SLOTS = 12;

  struct Material {
    EmbraMaterial state{};
    GLuint program = 0;
    GLuint uniforms = 0;
    GLuint vertex_array = 0;
    std::array<GLuint, TEXTURE_SLOTS> textures{};
    std::array<GLuint, TEXTURE_SLOTS> samplers{};
  };

  // These create the OpenGL objects on first use.
  const Material &get_material(EmbraMaterialId id);
  GLuint get_program(EmbraMaterialId id, uint64_t key);
  GLuint get_texture(EmbraMaterialId id, uint32_t slot, uint64_t key);

  EmbraManager manager_;
  GLuint view_uniforms_ = 0;
  std::array<GLuint, 3> streams_{};
  std::unordered_map<uint64_t, Material> materials_;
  std::unordered_map<uint64_t, GLuint> programs_, textures_;
};
