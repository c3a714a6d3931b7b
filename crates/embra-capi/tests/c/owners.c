// Tests owners, sockets and skins.
#include "support.h"

TEST(instance_follows_owner_and_socket) {
  EmbraOwner owner = add_owner_at(1, 0, 0);
  EmbraPose pose = embra_pose_at(0, 2, 0);
  EXPECT_OK(embra_set_sockets(fx, "hand", &owner, &pose, 1));
  EmbraHandle handle = start_play((EmbraPlay){.effect = stream, .owner = owner, .socket = "hand"});
  pose = embra_pose_at(5, 0, 0);
  EXPECT_OK(embra_move_owners(fx, &owner, &pose, 1));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 5, 2, 0) && embra_has_owner(fx, owner));
  EXPECT_OK(embra_remove_owner(fx, owner));
  run_frames(70);
  EXPECT(!embra_has_owner(fx, owner) && has_ended(handle, EMBRA_END_REASON_OWNER_GONE));
}

TEST(instance_waits_for_declared_socket) {
  EmbraOwner owner;
  EXPECT_OK(embra_add_owner_with_sockets(fx, (const char *[]){"head", "hand"}, 2, &owner));
  EmbraHandle handle = start_play((EmbraPlay){.effect = stream, .owner = owner, .socket = "hand"});
  run_frames(64);
  EXPECT(get_status(handle).state == EMBRA_INSTANCE_STATE_WAITING_FOR_POSE);
  EmbraPose pose = embra_pose_at(0, 1, 0);
  EXPECT_OK(embra_teleport_owner(fx, owner, &pose));
  EXPECT_OK(embra_set_sockets(fx, "hand", &owner, &pose, 1));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 0, 2, 0));
}

TEST(dynamic_sockets_are_created_by_plays) {
  EmbraOwner owner;
  const EmbraSocketInfo *sockets = NULL;
  uint32_t count = 0;
  EXPECT_OK(embra_add_owner_with_dynamic_sockets(fx, &owner));
  start_play((EmbraPlay){.effect = stream, .owner = owner, .socket = "tail"});
  start_play((EmbraPlay){.effect = stream, .owner = owner, .socket = "a socket with a much longer name"});
  EXPECT_OK(embra_list_sockets(fx, owner, &sockets, &count));
  EXPECT(count == 2 && strcmp(sockets[0].name, "tail") == 0 && strstr(sockets[1].name, "longer name"));
  EXPECT_OK(embra_remove_owner(fx, owner));
  EXPECT_ERROR(embra_list_sockets(fx, owner, &sockets, &count), STALE, "owner");
}

TEST(owner_visibility_and_mask_apply_to_instances) {
  EmbraOwner owner = add_owner_at(0, 0, 0);
  start_play((EmbraPlay){.effect = marker, .owner = owner});
  EXPECT_OK(embra_set_owner_mask(fx, owner, 4));
  run_frames(1);
  EXPECT(count_sprites(4) == 1 && count_sprites(1) == 0);
  EXPECT_OK(embra_set_owner_visible(fx, owner, false));
  run_frames(1);
  EXPECT(count_sprites(4) == 0);
}

TEST(attach_modes_select_the_offset) {
  EmbraOwner first = add_owner_at(10, 0, 0);
  EmbraOwner second = add_owner_at(20, 0, 0);
  EmbraHandle handle = play_effect(marker);
  run_frames(1);
  EXPECT_OK(embra_attach(fx, handle, first, NULL, true));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 0, 0, 0));
  EXPECT_OK(embra_attach(fx, handle, second, NULL, false));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 10, 0, 0));
  EXPECT_OK(embra_snap_to_owner(fx, handle, second, NULL));
  run_frames(1);
  EXPECT_OK(embra_detach(fx, handle));
  EmbraPose pose = embra_pose_at(0, 0, 0);
  EXPECT_OK(embra_teleport_owner(fx, second, &pose));
  run_frames(1);
  EXPECT(is_at(get_pose(handle).position, 20, 0, 0));
}

TEST(handles_and_their_owners_are_listed) {
  EmbraOwner owner = add_owner_at(0, 0, 0);
  EmbraHandle attached = play_effect(marker);
  EmbraHandle detached = play_effect(marker);
  EXPECT_OK(embra_attach(fx, attached, owner, NULL, false));
  const EmbraHandle *handles;
  uint32_t count;
  EXPECT_OK(embra_list_handles(fx, &handles, &count));
  EXPECT(count == 2 && handles[0].bits == attached.bits && handles[1].bits == detached.bits);
  EmbraOwner actual;
  EXPECT_OK(embra_get_owner(fx, attached, &actual));
  EXPECT(actual.bits == owner.bits);
  EXPECT_OK(embra_get_owner(fx, detached, &actual));
  EXPECT(actual.bits == 0);
  EXPECT(embra_get_owner(fx, (EmbraHandle){0}, &actual) == EMBRA_STATUS_STALE);
}

TEST(bound_parameter_tracks_owner) {
  EmbraHandle handle = play_effect(marker);
  EmbraVec3 goal;
  EXPECT_OK(embra_bind(fx, handle, "goal", add_owner_at(1, 2, 3), NULL));
  run_frames(1);
  EXPECT_OK(embra_get(fx, handle, EMBRA_PROPERTY_PARAM, "goal", &goal.x, 3));
  EXPECT(is_at(goal, 1, 2, 3));
}

TEST(particles_spawn_on_posed_skin) {
  const EmbraSkinVertex vertices[] = {{.position = {0, 0, 0}, .bones = {1}, .weights = {1}},
                                      {.position = {1, 0, 0}, .bones = {1}, .weights = {1}},
                                      {.position = {0, 0, 1}, .bones = {1}, .weights = {1}}};
  EmbraJoint joints[] = {{.parent = -1}, {.position = {0, 1, 0}, .parent = 2}};
  EmbraSkinData data = {.vertices = vertices,
                        .indices = (uint32_t[]){0, 1, 2},
                        .joints = joints,
                        .vertex_count = 3,
                        .index_count = 2,
                        .joint_count = 2};
  EmbraSkin skin;
  EXPECT_ERROR(embra_create_skin(fx, &data, &skin), INVALID, "multiple of 3");
  data.index_count = 3;
  EXPECT_ERROR(embra_create_skin(fx, &data, &skin), INVALID, "joint");
  joints[1].parent = 0;
  EXPECT_OK(embra_create_skin(fx, &data, &skin));

  EmbraOwner owner = add_owner_at(0, 0, 0);
  const float bones[2][16] = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                              {[0] = 1, [5] = 1, [10] = 1, [13] = 4, [15] = 1}};
  EXPECT_ERROR(embra_set_skin(fx, owner, skin, bones[0], 1), INVALID, "bone");
  EXPECT_OK(embra_set_skin(fx, owner, skin, bones[0], 2));
  EXPECT_OK(embra_destroy_skin(fx, skin));
  EXPECT_ERROR(embra_set_skin(fx, owner, skin, bones[0], 2), INVALID, "`skin` was destroyed");
  start_play((EmbraPlay){.effect = load_effect("aura.fx.toml"), .owner = owner});
  run_frames(1);
  EXPECT(is_near(get_first_sprite().position.y, 4));
}
