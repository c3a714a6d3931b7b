// Plays an effect, draws it with OpenGL through EGL, and saves the image.
//
//   embra_opengl builtin:explosion 0.4 blast.ppm [16 floats of a view matrix, and 16 of a projection]
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "renderer.hpp"

namespace {

constexpr int IMAGE_SIZE = 400;
constexpr int SAMPLE_COUNT = 4;

// At (0, 1.5, 7), looking along -Z.
constexpr EmbraCamera DEFAULT_CAMERA{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1.5F, -7, 1},
                                     {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1, -1, 0, 0, -0.2F, 0}};

void create_context() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  const std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE)
    throw std::runtime_error("cannot initialize EGL with the OpenGL API");
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
  if (context == EGL_NO_CONTEXT) throw std::runtime_error("cannot create an OpenGL 4.5 context");
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

// Returns the linear color of each pixel, bottom row first.
std::vector<std::array<float, 3>> render_image(EmbraManager fx, const EmbraCamera &camera) {
  GLuint multisampled_framebuffer = 0;
  GLuint resolve_framebuffer = 0;
  GLuint color_buffer = 0;
  GLuint depth_buffer = 0;
  GLuint resolved_texture = 0;
  glCreateFramebuffers(1, &multisampled_framebuffer);
  glCreateFramebuffers(1, &resolve_framebuffer);
  glCreateRenderbuffers(1, &color_buffer);
  glCreateRenderbuffers(1, &depth_buffer);
  glCreateTextures(GL_TEXTURE_2D, 1, &resolved_texture);
  glNamedRenderbufferStorageMultisample(color_buffer, SAMPLE_COUNT, GL_RGBA16F, IMAGE_SIZE, IMAGE_SIZE);
  glNamedRenderbufferStorageMultisample(depth_buffer, SAMPLE_COUNT, GL_DEPTH_COMPONENT32F, IMAGE_SIZE,
                                        IMAGE_SIZE);
  glTextureStorage2D(resolved_texture, 1, GL_RGBA16F, IMAGE_SIZE, IMAGE_SIZE);
  glNamedFramebufferRenderbuffer(multisampled_framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                 color_buffer);
  glNamedFramebufferRenderbuffer(multisampled_framebuffer, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER,
                                 depth_buffer);
  glNamedFramebufferTexture(resolve_framebuffer, GL_COLOR_ATTACHMENT0, resolved_texture, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, multisampled_framebuffer);
  glViewport(0, 0, IMAGE_SIZE, IMAGE_SIZE);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glBindTextureUnit(Renderer::SCENE_COLOR_UNIT, resolved_texture);

  Renderer renderer(fx);
  EmbraView view{};
  view.camera = camera;
  view.has_scene_color = true;
  EmbraFrame frame;
  check_status(embra_prepare_view(fx, &view, &frame));
  for (const bool is_distortion : {false, true}) {
    renderer.draw_frame(frame, is_distortion);
    glBlitNamedFramebuffer(multisampled_framebuffer, resolve_framebuffer, 0, 0, IMAGE_SIZE, IMAGE_SIZE, 0, 0,
                           IMAGE_SIZE, IMAGE_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
  std::vector<std::array<float, 3>> pixels(size_t{IMAGE_SIZE} * IMAGE_SIZE);
  glGetTextureImage(resolved_texture, 0, GL_RGB, GL_FLOAT,
                    static_cast<GLsizei>(pixels.size() * sizeof pixels[0]), pixels.data());
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("OpenGL has reported an error");
  return pixels;
}

// Converts one linear channel to an sRGB byte. A game uses its own tone mapping. This curve is that of
// `embra render`, so that the images can be compared.
char tone_map(float value, float max_channel) {
  value += 0.035F * std::max(max_channel - 1, 0.0F);
  const float excess = std::max(value - 0.7F, 0.0F);
  value = std::min(value, 0.7F) + 0.3F * excess / (excess + 0.3F);
  return static_cast<char>(std::lround(
      255 * (value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F)));
}

void save_ppm(const std::vector<std::array<float, 3>> &pixels, const std::string &path) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file << "P6 " << IMAGE_SIZE << ' ' << IMAGE_SIZE << " 255\n";
  for (int index = 0; index < IMAGE_SIZE * IMAGE_SIZE; index++) {
    const auto &pixel = pixels.at((IMAGE_SIZE - 1 - index / IMAGE_SIZE) * IMAGE_SIZE + index % IMAGE_SIZE);
    for (const float channel : pixel)
      file.put(tone_map(channel, *std::max_element(pixel.begin(), pixel.end())));
  }
}

void run_example(const std::vector<std::string> &arguments) {
  if (arguments.size() != 3 && arguments.size() != 35)
    throw std::runtime_error("usage: embra_opengl EFFECT SECONDS OUT.ppm [VIEW PROJECTION]");
  EmbraCamera camera = DEFAULT_CAMERA;
  for (size_t index = 0; index + 3 < arguments.size(); index++)
    (index < 16 ? camera.view : camera.projection)[index % 16] = std::stof(arguments[index + 3]);

  EmbraManager fx;
  EmbraPlay play{};
  check_status(embra_create(".", &fx));
  check_status(embra_load(fx, arguments[0].c_str(), &play.effect));
  play.has_seed = true;
  check_status(embra_play(fx, &play, 1, nullptr));
  for (long step = std::lround(std::stof(arguments[1]) * 60); step > 0; step--)
    check_status(embra_update(fx, 1.0F / 60, &camera, 1));

  create_context();
  save_ppm(render_image(fx, camera), arguments[2]);
  check_status(embra_destroy(fx));
}

}  // namespace

int main(int count, char **arguments) {
  try {
    run_example({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
