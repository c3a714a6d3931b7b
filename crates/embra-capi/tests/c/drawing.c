// Tests draw lists, lights and materials.
#include "support.h"

TEST(draws_have_materials_textures_and_shaders) {
  const EmbraMaterialId *ids = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_materials(fx, &ids, &count));
  EXPECT(count == 3);
  play_effect(puff);
  run_frames(1);
  EmbraFrame frame;
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  EXPECT(frame.draw_count == 1 && frame.draws[0].instances == 10 && frame.uniform_bytes > 0);
  EmbraMaterialId id = frame.draws[0].material;
  EXPECT(id.bits == ids[0].bits);

  EmbraMaterial material;
  EmbraTexture texture;
  const char *vertex = NULL;
  const char *fragment = NULL;
  EXPECT_OK(embra_material(fx, id, &material));
  EXPECT_OK(embra_texture(fx, id, 0, 16, &texture));
  EXPECT_OK(embra_shaders(fx, id, EMBRA_LANGUAGE_HLSL, &vertex, &fragment));
  EXPECT(material.input_count >= 3 && material.blending == EMBRA_BLENDING_OVER);
  EXPECT(texture.pixels && texture.width <= 16 && strstr(fragment, "fragment_main"));
}

TEST(compressed_texture_is_opt_in) {
  play_effect(load_effect("compressed.fx.toml"));
  run_frames(1);
  EmbraFrame frame;
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  EmbraMaterialId id = frame.draws[0].material;

  EmbraTexture texture;
  EXPECT_OK(embra_texture(fx, id, 0, 16, &texture));
  EXPECT(texture.format == EMBRA_FORMAT_SRGB && texture.width == 8 && !texture.has_straight_alpha);
  EXPECT(texture.pixels[0] == 255 && texture.pixels[2] == 0 && texture.pixels[3] == 255);

  // The second byte of a BC1 block holds the 5 red bits of its first color.
  EXPECT_OK(embra_compressed_texture(fx, id, 0, 16, &texture));
  EXPECT(texture.format == EMBRA_FORMAT_BC1_SRGB && texture.width == 8);
  EXPECT(texture.pixels[1] >> 3 == 31);

  // A first level of 2 x 2 pixels is less than a block.
  EXPECT_OK(embra_compressed_texture(fx, id, 0, 2, &texture));
  EXPECT(texture.format == EMBRA_FORMAT_SRGB && texture.width == 2);
}

TEST(fog_is_a_shader_variant) {
  const EmbraMaterialId *ids = NULL;
  uint32_t count = 0;
  const char *vertex = NULL;
  const char *fragment = NULL;
  EXPECT_OK(embra_materials(fx, &ids, &count));
  EXPECT_OK(embra_shaders(fx, ids[0], EMBRA_LANGUAGE_HLSL, &vertex, &fragment));
  EXPECT(!strstr(fragment, "register(b2)"));
  EXPECT_OK(embra_fog_shaders(fx, ids[0], EMBRA_LANGUAGE_HLSL, &vertex, &fragment));
  EXPECT(strstr(fragment, "register(b2)") != NULL);

  EmbraFog fog = {.opacity = 1, .falloff = EMBRA_FALLOFF_EXPONENTIAL, .density = 2};
  EmbraFogUniforms uniforms;
  EXPECT_OK(embra_fog_uniforms(&fog, &uniforms));
  EXPECT(uniforms.values[3] == 1 && uniforms.values[8] == 2);
  fog.falloff = 9;
  EXPECT(embra_fog_uniforms(&fog, &uniforms) == EMBRA_STATUS_INVALID);
}

TEST(shadow_view_keeps_a_caster_drawn) {
  EmbraView view = WIDE_VIEW;
  view.camera.view[12] = 1e5F;
  play_effect(load_effect("rock.fx.toml"));
  EXPECT_OK(embra_update_views(fx, FRAME, &view, 1));
  EXPECT(get_stats().drawn == 0);
  EXPECT_OK(embra_set_shadow_views(fx, &WIDE_VIEW, 1));
  EXPECT_OK(embra_update_views(fx, FRAME, &view, 1));
  EXPECT(get_stats().drawn == 1);
}

TEST(masks_select_instances_and_lights) {
  EmbraEffect fire = load_effect("builtin:fire");
  EmbraRules rules = get_default_rules();
  EmbraView view = WIDE_VIEW;
  rules.mask = 2;
  EmbraHandle flame = start_play((EmbraPlay){.effect = fire, .rules = &rules});
  view.mask = 2;
  EXPECT_OK(embra_update_views(fx, 1, &view, 1));
  EXPECT(count_sprites(2) > 0 && get_first_sprite().life <= 1);
  EXPECT(count_sprites(1) == 0 && count_sprites(0) == 0);

  const EmbraLight *lights = NULL;
  const uint32_t *masks = NULL;
  uint32_t light_count = 0;
  uint32_t mask_count = 0;
  EXPECT_OK(embra_lights(fx, &lights, &light_count));
  EXPECT_OK(embra_get_light_masks(fx, &masks, &mask_count));
  EXPECT(light_count > 0 && mask_count == light_count && lights[0].range > 0 && masks[0] == 2);

  view.mask = 1;
  EXPECT_OK(embra_update_views(fx, FRAME, &view, 1));
  EXPECT(get_stats().instances == 1 && get_stats().drawn == 0);

  // No view shows an instance whose mask is 0.
  EXPECT_OK(embra_release(fx, flame));
  rules.mask = 0;
  rules.has_mask = true;
  start_play((EmbraPlay){.effect = fire, .rules = &rules});
  EXPECT_OK(embra_update(fx, 1, NULL, 0));
  EXPECT(get_stats().particles > 0 && count_sprites(UINT32_MAX) == 0);
}

TEST(renderers_and_meshes_have_their_own_draws) {
  play_effect(load_effect("debris.fx.toml"));
  EmbraFrame frame;
  run_frames(19);
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  EXPECT(frame.draw_count == 0 && get_stats().instances == 1);
  run_frames(1);
  EXPECT_OK(embra_prepare_view(fx, &WIDE_VIEW, &frame));
  EXPECT(frame.draw_count == 3 && get_stats().particles == 40);
  EXPECT(frame.draws[0].instances + frame.draws[1].instances == 40 && frame.draws[2].instances == 39);

  EmbraMaterial cube, rock, tube;
  EXPECT_OK(embra_material(fx, frame.draws[0].material, &cube));
  EXPECT_OK(embra_material(fx, frame.draws[1].material, &rock));
  EXPECT_OK(embra_material(fx, frame.draws[2].material, &tube));
  EXPECT(cube.elements == 36 && rock.elements > 36);
  EXPECT(tube.elements == 12 && tube.culls_front);
}
